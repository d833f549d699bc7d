// A libcuda from cuda-compat that the machine's driver or GPU does not accept.
import type { CompatDriver } from '../../analysis/device/launch/compat-driver.ts';
import { compareVersions } from '../../base/versions.ts';
import { isGeForce } from '../../facts/gpu-names.ts';
import type { DriverMismatchCause } from '../../model/causes/device.ts';
import type { Target } from '../../model/environment.ts';
import type { Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft } from '../rule.ts';

const ERRORS = {
  geforce:
    'error 804, cudaErrorCompatNotSupportedOnDevice ("forward compatibility was attempted on non supported HW")',
  older:
    'error 803, cudaErrorSystemDriverMismatch ("system has unsupported display driver / cuda driver combination")',
};

function withoutFolder({ machine, environment }: Process, { folder }: CompatDriver): Fix[] {
  const realFolder = machine.locate(folder).path;
  const libraryPath = environment.libraryPath.filter(
    (entry) => machine.locateTyped(entry).path !== realFolder,
  );
  if (libraryPath.length === environment.libraryPath.length) return [];
  const fix = `Take ${folder} out of LD_LIBRARY_PATH, so that the driver's own libcuda is used.`;
  return [{ fix, environment: { ...environment, libraryPath } }];
}

/** Below 0 if the library is the older. If the driver has only a branch, only branches are compared. */
function compared(library: string, driver: string): number {
  const parts = driver.trim().replace(/^r/i, '').split('.');
  return compareVersions(library.split('.').slice(0, parts.length).join('.'), parts.join('.'));
}

/** Empty if it is accepted. */
export function refusedCompat(
  process: Process,
  user: LoadedObject,
  compat: CompatDriver,
  { gpu, driver }: Target,
): Draft<DriverMismatchCause>[] {
  const { path, folder, version, branch } = compat;
  if (version === null || branch === null || driver === null) return [];
  const order = compared(version, driver);
  if (order === 0 || (order > 0 && !isGeForce(gpu))) return [];
  const isOlder = order < 0;
  const why = isOlder ? `is older than driver ${driver}` : `does not work on a ${gpu}`;
  return [
    {
      severity: 'error',
      certainty: 'certain',
      message: `CUDA will not start in ${process.program.name}: it gets cuda-compat's libcuda ${version}, which ${why}`,
      symptom: `The first CUDA call fails with ${isOlder ? ERRORS.older : ERRORS.geforce}.`,
      evidence: [
        `${user.name} gets ${path}, and not the libcuda of driver ${driver}`,
        isOlder
          ? 'cuda-compat stands in only for an older driver than itself'
          : 'cuda-compat works on data-centre GPUs, and not on GeForce cards',
      ],
      fix: `Take ${folder} off the search path, or uninstall cuda-compat.`,
      commands: [],
      fixes: () => withoutFolder(process, compat),
      symbols: [],
      objects: [user.path],
      cause: { kind: 'compat-refused', file: path, needed: branch },
    },
  ];
}
