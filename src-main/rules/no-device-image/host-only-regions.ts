// GCC lists offloaded regions in the host file even when it compiled them for no device.
import { perObject } from '../../base/collections.ts';
import { counted } from '../../base/text.ts';
import { GCC_ACC_LAUNCHES, GCC_OPENMP_LAUNCHES } from '../../facts/openacc.ts';
import { registersGccImages, sectionsOf } from '../../formats/device/signs.ts';
import { unmangledImportsOf } from '../../formats/elf/imports.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import type { NoDeviceImageCause } from '../../model/causes/device.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft } from '../rule.ts';

const REGION_TABLE = '.gnu.offload_funcs';

/** A GCC built without offloading writes no table, but its regions still call libgomp. */
const launchCalls = perObject((elf: ElfFile) =>
  unmangledImportsOf(elf).filter(
    (name) => GCC_ACC_LAUNCHES.includes(name) || GCC_OPENMP_LAUNCHES.includes(name),
  ),
);

export function hostOnlyRegions(object: LoadedObject): Draft<NoDeviceImageCause>[] {
  const { elf } = object.binary;
  const launches = launchCalls(elf);
  if (launches.length === 0) return [];
  if (registersGccImages(elf)) return [];

  const models = [
    ...(launches.some((name) => GCC_ACC_LAUNCHES.includes(name)) ? ['OpenACC'] : []),
    ...(launches.some((name) => GCC_OPENMP_LAUNCHES.includes(name)) ? ['OpenMP target'] : []),
  ].join(' and ');
  const table = sectionsOf(elf).find(({ name }) => name === REGION_TABLE);
  const regions = Math.floor((table?.size ?? 0) / (elf.header.is64 ? 8 : 4));
  return [
    {
      cause: { kind: 'regions-on-host', file: object.path },
      severity: 'note',
      certainty: 'certain',
      message: `The ${models} regions of ${object.name} have no device image and will run on the CPU`,
      symptom: 'The results are right, and the GPU stays idle.',
      evidence: [
        ...(regions > 0 ? [`${REGION_TABLE} lists ${counted(regions, 'region')}.`] : []),
        `It calls ${launches.join(' and ')}, and registers no image through GOMP_offload_register_ver.`,
      ],
      fix:
        "Install GCC's offload compiler, then compile and link with -foffload=nvptx-none, or " +
        '-foffload=amdgcn-amdhsa for AMD.',
      commands: ['-foffload=nvptx-none'],
      symbols: launches,
      objects: [object.path],
    },
  ];
}
