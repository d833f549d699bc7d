// Every container of a file, from headers alone.
import { perObject } from '../../base/collections.ts';
import { readArchive } from '../archive.ts';
import type { Binary, Probe } from '../binary.ts';
import { ElfFile } from '../elf/elf-file.ts';
import { formatOf } from '../elf/header.ts';
import { ContainersSchema, containerOf, type Container } from './container.ts';
import { readHostFile } from './host-file.ts';
import { isDeviceMachine } from './images/code-object.ts';
import { isPtx } from './images/ptx.ts';
import { formatAt } from './images/recognise.ts';
import { regionOf, type Region } from './images/region.ts';
import { walkContainers } from './images/search.ts';
import { showsSignOfGpuCode } from './signs.ts';

const WHOLE_FILE = '(whole file)';

export const membersOf = perObject((archive: Binary) => readArchive(archive.source));

/** A .cubin, .fatbin, .hsaco or .ptx file. */
function readBareFile(file: Region): Container[] {
  return walkContainers(file).map(({ images }) =>
    containerOf('module', 'unknown', WHOLE_FILE, images),
  );
}

function readElf(elf: ElfFile, file: Region): Container[] {
  if (isDeviceMachine(elf.header)) return readBareFile(file);
  return showsSignOfGpuCode(elf) ? readHostFile(elf, file) : [];
}

/** A thin archive's members are files of their own, and are read as such. */
function readMembers(archive: Binary, whole: Region): Container[] {
  return membersOf(archive).flatMap(({ name, source }, index) => {
    if (!source || formatOf(source) !== 'elf') return [];
    const containers = readElf(new ElfFile(source), regionOf(source, whole.budget));
    return containers.map((container) => ({ ...container, member: { name, index } }));
  });
}

function readFile(binary: Binary): Container[] {
  const file = regionOf(binary.source);
  if (binary.format === 'elf') return readElf(binary.elf, file);
  if (binary.format === 'archive') return readMembers(binary, file);
  return formatAt(file) || isPtx(file) ? readBareFile(file) : [];
}

const CONTAINERS: Probe<Container[]> = {
  id: 'device.containers',
  schema: ContainersSchema,
  run(binary) {
    // A device link of PTX alone is empty, and still says which objects belong together.
    const containers = readFile(binary).filter(
      (each) => each.images.length + each.moduleIds.length > 0,
    );
    containers.flatMap(({ images }) => images).forEach((image, at) => (image.id = String(at + 1)));
    return containers;
  },
};

export function containersOf(binary: Binary): Container[] {
  return binary.probe(CONTAINERS);
}
