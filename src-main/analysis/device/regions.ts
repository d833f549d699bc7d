// Where a file's device code comes from: one row for each kernel, down to the source line.
import { basename, normalize } from 'node:path';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { FORTRAN_SOURCE } from '../../facts/fortran.ts';
import type { Binary } from '../../formats/binary.ts';
import type { Container, Image } from '../../formats/device/container.ts';
import { sourceOfModuleId, sourceOfSymbolPart } from '../../formats/device/device-links.ts';
import { containersOf } from '../../formats/device/inventory.ts';
import { originOfKernel } from '../../formats/device/kernel-names.ts';
import { kernelNamesOf } from '../../formats/device/kernels.ts';
import { FUNCTION_FILES } from '../../formats/device/region-files.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { Region } from '../../model/device.ts';
import { labelsOf } from './image-groups.ts';
import { unitsOf } from './launch/units.ts';

interface Holders {
  source: string | null;
  isNvhpc: boolean;
  /** The images with the kernel, apart from the inputs of a device link. */
  final: Image[];
}

function sourceOfContainer({ source, role, moduleIds: [id] }: Container): string | null {
  if (role === 'device-link') return null;
  return source ?? (id ? sourceOfModuleId(id) : null);
}

function holdersByKernel(binary: Binary): Map<string, Holders> {
  const linked = new Set(
    unitsOf(binary).flatMap(({ objects }) => objects.map(({ container }) => container)),
  );
  const holders = new Map<string, Holders>();
  for (const container of containersOf(binary)) {
    const source = sourceOfContainer(container);
    for (const image of container.images) {
      for (const kernel of kernelNamesOf(binary, image.id).names ?? []) {
        const held = cached(holders, kernel, () => ({ source, isNvhpc: false, final: [] }));
        held.source ??= source;
        held.isNvhpc ||= container.toolchain === 'nvhpc';
        if (!linked.has(container)) held.final.push(image);
      }
    }
  }
  return holders;
}

/** The paths that the file's data gives for each function's name. */
const pathsByFunction = perObject((binary: Binary) => {
  const pairs = binary.format === 'elf' ? attempt(() => binary.probe(FUNCTION_FILES)) : [];
  return Map.groupBy(pairs instanceof InputError ? [] : pairs, ([name]) => readableName(name));
});

/**
 * A Fortran kernel's name starts with its module's name, so shorter and shorter suffixes are tried.
 */
function includedFileOf(binary: Binary, name: string, source: string): string | null {
  const words = FORTRAN_SOURCE.test(source) ? name.split('_') : [name];
  const pairs = words
    .map((_, from) => pathsByFunction(binary).get(words.slice(from).join('_')))
    .find((found) => found !== undefined);
  const [path, ...others] = distinct(pairs?.map(([, each]) => each) ?? []);
  return path && others.length === 0 && basename(path) !== basename(source)
    ? normalize(path)
    : null;
}

function regionOf(binary: Binary, kernel: string, held: Holders): Region {
  const { function: name, line, isReduction, filePart } = originOfKernel(kernel);
  const source = held.source ?? (held.isNvhpc && filePart ? sourceOfSymbolPart(filePart) : null);
  const isFortran = FORTRAN_SOURCE.test(source ?? '');
  const plainName = isFortran ? name.replace(/_$/, '') : name;
  const hasPlace = held.isNvhpc && source !== null && line !== null;
  return {
    kernel,
    function: plainName,
    source,
    line,
    includedFile: hasPlace ? includedFileOf(binary, plainName, source) : null,
    isReduction,
    architectures: labelsOf(held.final),
  };
}

const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);
const fileOf = ({ source, includedFile }: Region) => `${source ?? '\uffff'}\0${includedFile ?? ''}`;

/** In the order of the source. This expands every image. */
export const regionsOf = perObject((binary: Binary): Region[] =>
  [...holdersByKernel(binary)]
    .map(([kernel, held]) => regionOf(binary, kernel, held))
    .sort(
      (a, b) =>
        compareText(fileOf(a), fileOf(b)) ||
        (a.line ?? 0) - (b.line ?? 0) ||
        Number(a.isReduction) - Number(b.isReduction),
    ),
);
