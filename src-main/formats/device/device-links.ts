// Which of a file's CUDA containers are device links, and which objects each one covers.
import { SHT } from '../elf/constants.ts';
import type { ElfFile } from '../elf/elf-file.ts';
import { forEachRelocation } from '../elf/relocations.ts';
import type { Section } from '../elf/sections.ts';
import type { Container } from './container.ts';
import { readKernelNames } from './images/image-kernels.ts';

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

/** Walks the ids in order, moving on to the link that holds an object's kernels. */
function shareOut(ids: string[], links: Container[], kernelsOf: Map<string | Container, string[]>) {
  const holders = new Map(
    links.flatMap((link, at) => (kernelsOf.get(link) ?? []).map((name) => [name, at])),
  );
  let current = 0;
  for (const id of ids) {
    const kernels = kernelsOf.get(id) ?? [];
    const holder = kernels.map((name) => holders.get(name)).find((at) => at !== undefined);
    const next = links[current + 1];
    // A link for the wrong SM holds nothing, so kernels that no link holds point to an empty one.
    const isLost = kernels.length > 0 && links[current]?.moduleIds.length !== 0;
    current = holder ?? (isLost && next && !kernelsOf.get(next)?.length ? current + 1 : current);
    links[current]?.moduleIds.push(id);
  }
}

/** No table says which ids belong to which of several links, so their contents must. */
function matchLinks(elf: ElfFile, runs: string[][], links: Container[], objects: Container[]) {
  const kernelsIn = ({ images }: Container) =>
    images.slice(-2).flatMap((image) => readKernelNames(elf.source, image).names ?? []);
  const kernelsOf = new Map<string | Container, string[]>(links.map((l) => [l, kernelsIn(l)]));
  // nvcc puts the stub of its own link step first.
  const hasStub = links.length > runs.length && links[0] && !kernelsOf.get(links[0])?.length;
  const real = links.slice(hasStub ? 1 : 0);
  if (real.length === runs.length) return pairUp(runs, real);
  for (const object of objects) kernelsOf.set(object.moduleIds[0] ?? '', kernelsIn(object));
  shareOut(runs.flat(), real, kernelsOf);
}

function pairUp(ids: string[][], containers: Container[]): void {
  containers.forEach((container, index) => (container.moduleIds = ids[index] ?? []));
}

/** Fills in `moduleIds`. Containers and ids both stand in the order of the link line. */
export function assignModuleIds(elf: ElfFile, containers: Container[]): void {
  const objects = containers.filter(({ role }) => role === 'relocatable');
  const links = containers.filter(({ role }) => role === 'device-link');
  const ids = readModuleIds(elf);
  if (ids.objects.length === objects.length)
    pairUp(
      ids.objects.map((id) => [id]),
      objects,
    );
  if (links.length === 1) pairUp([ids.covered.flat()], links);
  else if (links.length === ids.covered.length) pairUp(ids.covered, links);
  else if (ids.covered.length > 0) matchLinks(elf, ids.covered, links, objects);
}

/** `_fa3f07b8_11_fill_rdc_cu_b5280da3` came from `fill_rdc.cu`. */
export function sourceOfModuleId(id: string): string | null {
  const [, length, rest] = /_[0-9a-f]{8}_(\d{1,3})_(.+)$/.exec(id) ?? [];
  return rest?.slice(0, Number(length)).replace(/_([a-zA-Z]+\d*)$/, '.$1') ?? null;
}
