// Which of a file's CUDA containers are device links, and which objects each one covers.
import { SHT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { forEachRelocation } from '../elf/relocations.ts';
import type { Section } from '../elf/sections.ts';
import { readKernelNames } from './formats/image-kernels.ts';
import type { Container } from './model.ts';

const WRAPPER_SIZE = 24;
const WRAPPER_MAGIC = 0x466243b1;
const DEVICE_LINK_VERSION = 2;
const POINTER_AT = 8;
const RELA_SIZE = 24;
const COVERED = 'def ';

/** In an object file, each pointer of `section` as an offset into the section it points to. */
function objectPointers(elf: ElfFile, section: Section): Map<number, number> {
  const pointers = new Map<number, number>();
  const table = elf.sections.find(({ type, info }) => type === SHT.RELA && info === section.index);
  if (!table) return pointers;
  const entries = elf.read(table.offset, table.size, 'relocations');
  for (let at = 0; at < entries.length; at += RELA_SIZE) {
    const symbol = entries.u32(at + (elf.header.littleEndian ? 12 : 8));
    pointers.set(entries.u64(at), (elf.symtab?.value(symbol) ?? 0) + entries.u64(at + 16));
  }
  return pointers;
}

function linkedPointers(elf: ElfFile, section: Section): Map<number, number> {
  const pointers = new Map<number, number>();
  forEachRelocation(elf, 'all', ({ offset, addend }) => {
    const at = offset - section.address;
    if (at >= 0 && at < section.size) pointers.set(at, addend);
  });
  return pointers;
}

/** The addresses of the containers that device links made. */
export function deviceLinkAddresses(elf: ElfFile): Set<number> {
  const section = elf.section('.nvFatBinSegment');
  const addresses = new Set<number>();
  if (!section) return addresses;
  const wrappers = elf.read(section.offset, section.size, 'fatbin wrappers');
  let pointers: Map<number, number> | undefined;
  const relocated = (at: number) =>
    (pointers ??= (elf.kind === 'object' ? objectPointers : linkedPointers)(elf, section)).get(at);
  for (let at = 0; at + WRAPPER_SIZE <= wrappers.length; at += 8) {
    if (wrappers.u32(at) !== WRAPPER_MAGIC || wrappers.u32(at + 4) !== DEVICE_LINK_VERSION)
      continue;
    // GNU ld also writes the address in place; lld leaves it to the relocation.
    addresses.add(wrappers.u64(at + POINTER_AT) || (relocated(at + POINTER_AT) ?? 0));
  }
  return addresses;
}

interface ModuleIds {
  /** One for each relocatable container, in the same order. */
  objects: string[];
  /** Unbroken runs of ids that a device link covers. Two links side by side make one run. */
  covered: string[][];
}

function readModuleIds(elf: ElfFile): ModuleIds {
  const section = elf.section('__nv_module_id');
  const ids: ModuleIds = { objects: [], covered: [] };
  if (!section) return ids;
  const text = elf.read(section.offset, section.size, 'module ids').text(0, section.size);
  let run: string[] | undefined;
  for (const [id] of text.matchAll(/[^\0]+/g)) {
    if (id.startsWith(COVERED)) {
      if (!run) ids.covered.push((run = []));
      run.push(id.slice(COVERED.length));
    } else {
      run = undefined;
      if (id !== '__NV_MODULE_ID') ids.objects.push(id);
    }
  }
  return ids;
}

/** An object belongs to the link that holds its kernels; one with none, to its neighbour's. */
function shareOutByKernels(
  elf: ElfFile,
  runs: string[][],
  links: Container[],
  objects: Container[],
) {
  const kernelsOf = ({ images }: Container) =>
    images.slice(-2).flatMap((image) => readKernelNames(elf.source, image).names ?? []);
  const holders = new Map(links.flatMap((link) => kernelsOf(link).map((name) => [name, link])));
  const linkOfObject = new Map(
    objects.map((object) => [
      object.moduleIds[0],
      kernelsOf(object)
        .map((name) => holders.get(name))
        .find(Boolean),
    ]),
  );
  for (const run of runs) {
    const found = run.map((id) => linkOfObject.get(id));
    let link = found.find(Boolean) ?? links.find(({ moduleIds }) => moduleIds.length === 0);
    run.forEach((id, index) => (link = found[index] ?? link)?.moduleIds.push(id));
  }
}

/** Fills in `moduleIds`. Containers and ids both stand in the order of the link line. */
export function assignModuleIds(elf: ElfFile, containers: Container[]): void {
  const objects = containers.filter(({ role }) => role === 'relocatable');
  const links = containers.filter(({ role }) => role === 'device-link');
  const ids = readModuleIds(elf);
  if (ids.objects.length === objects.length) {
    objects.forEach((object, index) => (object.moduleIds = ids.objects.slice(index, index + 1)));
  }
  const runs = links.length === 1 ? [ids.covered.flat()] : ids.covered;
  if (runs.length === links.length) {
    links.forEach((link, index) => (link.moduleIds = runs[index] ?? []));
  } else if (runs.length > 0) {
    shareOutByKernels(elf, runs, links, objects);
  }
}

/** `_fa3f07b8_11_fill_rdc_cu_b5280da3` came from `fill_rdc.cu`. */
export function sourceOfModuleId(id: string): string | null {
  const [, length, rest] = /_[0-9a-f]{8}_(\d{1,3})_(.+)$/.exec(id) ?? [];
  return rest?.slice(0, Number(length)).replace(/_([a-zA-Z]+\d*)$/, '.$1') ?? null;
}
