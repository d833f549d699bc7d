// Where each toolchain puts device code in a host ELF file.
import { PT, SHF, SHT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import type { Section } from '../elf/sections.ts';
import { containerOf, type Container, type Toolchain } from './container.ts';
import { assignModuleIds, deviceLinkAddresses } from './device-links.ts';
import { BUNDLE_MAGIC, targetOfBundleId } from './images/bundle.ts';
import { intermediateImage, readContent } from './images/recognise.ts';
import { partOf, type Region } from './images/region.ts';
import { sweep, walkContainers } from './images/search.ts';
import { importsOf, isBuiltByNvhpc, sectionsOf } from './signs.ts';

type Area = Pick<Section, 'name' | 'offset' | 'size'>;

const BUNDLE_SECTION = BUNDLE_MAGIC.toString();
const GCC_IR_SECTION = '.gnu.offload_lto_';
const OWN_SECTIONS = new Set(['.nv_fatbin', '__nv_relfatbin', '.hip_fatbin', '.llvm.offloading']);
const NEVER_IMAGES = /^\.(eh_frame|gcc_except_table|got|interp|nvHR)/;

function joined(role: Container['role'], toolchain: Toolchain, parts: Container[]): Container[] {
  const images = parts.flatMap((part) => part.images);
  return images.length > 0 ? [{ ...containerOf(role, toolchain, '', []), images }] : [];
}

function inOwnSection(file: Region, section: Section, links: Set<number>): Container[] {
  const { name, address } = section;
  const found = walkContainers(partOf(file, section.offset, section.size));
  if (name === '.llvm.offloading') {
    const images = found.flatMap((record) => record.images);
    return [containerOf('module', 'llvm', name, images)];
  }
  return found.map(({ at, images }) => {
    if (name === '.hip_fatbin') return containerOf('module', 'hip', name, images);
    if (name === '__nv_relfatbin') return containerOf('relocatable', 'cuda', name, images);
    return containerOf(links.has(address + at) ? 'device-link' : 'module', 'cuda', name, images);
  });
}

/** Object files whose device code is still compiler IR, to be finished by the link. */
function awaitingLink(file: Region, sections: Section[]): Container[] {
  const bundled = sections
    .filter(({ name }) => name.startsWith(BUNDLE_SECTION) && !name.includes('_host-'))
    .map(({ name, offset, size }) => {
      const images = readContent(partOf(file, offset, size), targetOfBundleId(name));
      return containerOf('module', 'hip', name, images);
    });
  const gccBytes = sections
    .filter(({ name, size }) => name.startsWith(GCC_IR_SECTION) && size <= file.size)
    .reduce((sum, { size }) => sum + size, 0);
  const gccImages = gccBytes > 0 ? [intermediateImage('gcc-ir', gccBytes)] : [];
  return [
    ...joined('module', 'hip', bundled),
    ...joined('module', 'gcc', [containerOf('module', 'gcc', `${GCC_IR_SECTION}*`, gccImages)]),
  ];
}

function dataAreas(elf: ElfFile, sections: Section[]): Area[] {
  if (sections.length === 0) {
    return elf.segments
      .filter(({ type }) => type === PT.LOAD)
      .map(({ offset, fileSize }, index) => ({ name: `segment ${index}`, offset, size: fileSize }));
  }
  return sections.filter(
    ({ name, type, flags }) =>
      type === SHT.PROGBITS &&
      (flags & (SHF.ALLOC | SHF.EXECINSTR)) === SHF.ALLOC &&
      !OWN_SECTIONS.has(name) &&
      !NEVER_IMAGES.test(name),
  );
}

function inData(elf: ElfFile, file: Region, sections: Section[]): Container[] {
  const loose = dataAreas(elf, sections).flatMap(({ name, offset, size }) =>
    sweep(partOf(file, offset, size)).map(({ images }) =>
      containerOf('loose', 'unknown', name, images),
    ),
  );
  // GCC registers all of its images together. That NVHPC does too is a guess, and reported as one.
  const registersGcc = importsOf(elf).some((name) => name.startsWith('GOMP_offload_register'));
  if (registersGcc) return joined('module', 'gcc', loose);
  return isBuiltByNvhpc(elf) ? joined('module', 'nvhpc', loose) : loose;
}

export function readHostFile(elf: ElfFile, file: Region): Container[] {
  const sections = sectionsOf(elf).filter(({ type }) => type !== SHT.NOBITS);
  const own = sections.filter(({ name }) => OWN_SECTIONS.has(name));
  const links = own.length > 0 ? deviceLinkAddresses(elf) : new Set<number>();
  const registered = own.flatMap((section) => inOwnSection(file, section, links));
  if (own.length > 0) assignModuleIds(elf, registered);
  return [...registered, ...awaitingLink(file, sections), ...inData(elf, file, sections)];
}
