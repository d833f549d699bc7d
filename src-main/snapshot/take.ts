import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { imagesOf, probeDeviceFacts } from '../analysis/device/summary.ts';
import { InputError, atPath, attempt } from '../base/errors.ts';
import { indexKernels } from '../index/scan/kernels.ts';
import { refuseInsideRoots } from '../index/scan/output-guard.ts';
import { runScan } from '../index/scan/run-scan.ts';
import type { ScanControls } from '../index/scan/types.ts';
import { SnapshotWriter } from '../index/store/snapshot-file.ts';
import { Machine, liveMachine } from '../machine/machine.ts';
import type { Environment, Target } from '../model/environment.ts';
import { probeForRules } from '../rules/probes.ts';
import { loadProcess } from '../sources/ld-so/load-process.ts';
import { CapturingBinary, CapturingTree, tableExtents } from './capture.ts';
import { Explorer } from './explore.ts';
import type { SnapshotHeader } from './format.ts';

export interface SnapshotRequest {
  paths: string[];
  output: string;
  /** Gives the sysroot, the current folder and the processor. */
  machine: Machine;
  environment: Environment;
  target: Target;
}

function checkOutput(output: string, roots: string[]): void {
  if (atPath(output, () => fs.lstatSync(output, { throwIfNoEntry: false }))) {
    throw new InputError(output, 'already exists, and a snapshot never replaces a file');
  }
  const folder = liveMachine().require(dirname(resolve(output))).path;
  refuseInsideRoots(output, folder, roots);
  atPath(output, () => fs.accessSync(folder, fs.constants.W_OK));
}

/** The sender must hear of a wrapper script or a wrong link order, not whoever gets the file. */
function checkLoneFile(machine: Machine, [root, ...others]: string[], environment: Environment) {
  if (!root || others.length > 0 || machine.locate(root).kind !== 'file') return;
  const binary = machine.open(root);
  const needsNoLoader =
    binary.format === 'elf'
      ? binary.elf.kind === 'object'
      : binary.format === 'archive' || imagesOf(binary).length > 0;
  if (!needsNoLoader) loadProcess(machine, root, environment);
}

function writeCapture(tree: CapturingTree, writer: SnapshotWriter, reached: Set<string>): void {
  for (const [path, entry] of tree.entries) writer.addEntry(path, entry);
  for (const [path, names] of tree.listings) writer.addListing(path, names);
  for (const [path, { source, facts }] of tree.files) {
    if (source) {
      const binary = new CapturingBinary(source, facts);
      attempt(() => probeDeviceFacts(binary));
      if (reached.has(path)) probeForRules(binary);
      for (const { start, end } of binary.format === 'elf' ? tableExtents(source) : []) {
        writer.addExtent(path, start, deflateRawSync(source.read(start, end - start)));
      }
    }
    for (const [id, fact] of facts) writer.addFact(path, id, fact);
    facts.clear();
  }
}

/** Builds the snapshot elsewhere and copies it into place, so a failure leaves no half of one. */
export async function takeSnapshot(request: SnapshotRequest, controls: ScanControls) {
  const { output, environment, target } = request;
  const { root: sysroot, cwd, cpu } = request.machine;
  const tree = new CapturingTree();
  const machine = new Machine(tree, sysroot, cwd, cpu);
  const roots = request.paths.map((path) => machine.requireListable(path).path);
  checkOutput(output, roots);
  checkLoneFile(machine, roots, environment);
  machine.locate(cwd);
  const explorer = new Explorer(machine, environment, target);
  explorer.explore(roots);

  const folder = atPath(tmpdir(), () => fs.mkdtempSync(join(tmpdir(), 'linkscope-snapshot-')));
  try {
    const indexPath = join(folder, 'snapshot');
    const scanned = await runScan(
      { roots: [...roots, ...explorer.reached], indexPath, sysroot },
      controls,
    );
    const unread = await indexKernels(indexPath, null, controls);
    const writer = new SnapshotWriter(indexPath);
    writeCapture(tree, writer, explorer.reached);
    writer.finish({
      roots,
      sysroot,
      cwd,
      cpu: cpu(),
      environment,
      target,
    } satisfies SnapshotHeader);
    atPath(output, () => fs.copyFileSync(indexPath, output, fs.constants.COPYFILE_EXCL));
    const { files, symbols } = scanned;
    return {
      files,
      symbols,
      bytes: fs.statSync(output).size,
      skipped: [...scanned.skipped, ...unread],
    };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
