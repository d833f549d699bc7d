import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { imagesOf } from '../analysis/device/summary.ts';
import { InputError } from '../base/errors.ts';
import { prepareOutput } from '../base/output-file.ts';
import { incompleteness } from '../base/unseen.ts';
import { indexKernels } from '../index/scan/kernels.ts';
import { refuseInsideRoots } from '../index/scan/output-guard.ts';
import { runScan } from '../index/scan/run-scan.ts';
import type { ScanControls } from '../index/scan/types.ts';
import { Machine, isPacked } from '../machine/machine.ts';
import type { Environment, Target } from '../model/environment.ts';
import type { Recording } from '../model/recording.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import { CapturingTree } from './capture.ts';
import { Explorer } from './explore.ts';
import { REVISION } from './format.ts';
import { storeCapture } from './store.ts';
import { inTemporaryFolder } from './temporary-folder.ts';

export interface SnapshotRequest {
  paths: string[];
  /** Other spellings of the paths. The symlinks on their way are kept, so that they work later. */
  spellings?: string[];
  output: string;
  /** Gives the sysroot, the current folder and the processor. */
  machine: Machine;
  environment: Environment;
  target: Target;
  /** A run to keep, and the environment in which it was asked about. */
  run?: { recording: Recording; environment: Environment };
}

/** Refuses a wrapper script or a wrong link order now, while the sender can still correct it. */
function checkLoneFile(machine: Machine, [root, ...others]: string[], environment: Environment) {
  if (!root || others.length > 0 || machine.locate(root).kind !== 'file') return;
  const binary = machine.open(root);
  const needsNoLoader =
    binary.format === 'elf'
      ? binary.elf.kind === 'object'
      : binary.format === 'archive' || imagesOf(binary).length > 0;
  if (!needsNoLoader) loadProcess(machine, root, environment);
}

/** A snapshot keeps neither a package's tags nor a container's binds, so it would lose their findings. */
function checkStorable({ tree: { packages, image } }: Machine): void {
  if (packages?.[0])
    throw new InputError(
      packages[0].path,
      'a snapshot is not taken of a package; send the package itself',
    );
  if (image?.nv || image?.binds.some(({ kind }) => kind === 'given')) {
    throw new InputError(image.path, 'a snapshot is taken of an image without --bind and --nv');
  }
}

/** Builds the snapshot elsewhere and copies it into place, so a failure leaves no half of one. */
export async function takeSnapshot(request: SnapshotRequest, given: ScanControls) {
  checkStorable(request.machine);
  const packed = isPacked(request.machine) ? request.machine : undefined;
  const controls = { ...given, packed };
  const { environment, target, run } = request;
  const { root: sysroot, cwd, cpu } = request.machine;
  const tree = new CapturingTree(request.machine.tree);
  const machine = new Machine(tree, sysroot, cwd, cpu);
  const roots = request.paths.map((path) => machine.requireListable(path).path);
  const output = prepareOutput(request.output, { noun: 'a snapshot' });
  if (output.file && !packed) refuseInsideRoots(request.output, dirname(output.file), roots);
  if (!run) checkLoneFile(machine, roots, environment);
  for (const path of [cwd, ...(request.spellings ?? [])]) machine.locateTyped(path);
  const explorer = new Explorer(machine, environment, target);
  if (run) explorer.exploreRun(run.recording, run.environment);
  explorer.explore(roots);

  return inTemporaryFolder(async (folder) => {
    const indexPath = join(folder, 'snapshot');
    // A live process may hold a library that is no longer on disk.
    const onDisk = [...roots, ...explorer.reached].filter((path) => packed ?? fs.existsSync(path));
    const scanned = await runScan(
      { roots: onDisk, rootsMayVanish: true, indexPath, sysroot },
      controls,
    );
    const unread = await indexKernels(indexPath, null, controls);
    const setting = { roots, sysroot, cwd, environment, target, recording: run?.recording };
    const header = { ...setting, revision: REVISION, cpu: cpu(), kernel: tree.kernel };
    const changed = await storeCapture({ tree, loadable: explorer.reached, header }, indexPath);
    output.write({ copyOf: indexPath });
    const { files, symbols } = scanned;
    const isChanged = (path: string) => changed.some(({ what }) => what === path);
    const unscanned = scanned.unseen.filter(({ what }) => !isChanged(what));
    const { unseen } = incompleteness([...unscanned, ...changed]);
    return {
      files,
      symbols,
      bytes: fs.statSync(indexPath).size,
      skipped: [...scanned.skipped, ...unread],
      unseen,
    };
  });
}
