import { setImmediate as nextTurn } from 'node:timers/promises';
import { deflateRawSync } from 'node:zlib';
import { probeDeviceFacts } from '../analysis/device/summary.ts';
import { probeToolchain } from '../analysis/toolchains/built-with.ts';
import { attempt } from '../base/errors.ts';
import { SnapshotWriter } from '../index/store/snapshot-file.ts';
import { probeForRules } from '../rules/probes.ts';
import { CapturingBinary, LISTING_FAILURE, tableExtents, type CapturingTree } from './capture.ts';
import type { SnapshotHeader } from './format.ts';

export interface Capture {
  tree: CapturingTree;
  /** The files that a what-if may load, and of which any rule may then ask its probes. */
  loadable: Set<string>;
  header: SnapshotHeader;
}

/** Makes the finished index at `indexPath` a snapshot. Of a file's bytes, only ELF tables go in. */
export async function storeCapture({ tree, loadable, header }: Capture, indexPath: string) {
  const writer = new SnapshotWriter(indexPath);
  for (const [path, entry] of tree.entries) writer.addEntry(path, entry);
  for (const [path, names] of tree.listings) writer.addListing(path, names);
  for (const [path, failure] of tree.unlisted) writer.addFact(path, LISTING_FAILURE, failure);
  for (const [path, { source, facts }] of tree.files) {
    if (source) {
      const binary = new CapturingBinary(source, facts);
      attempt(() => probeDeviceFacts(binary));
      probeToolchain(binary);
      if (loadable.has(path)) probeForRules(binary);
      for (const { start, end } of binary.format === 'elf' ? tableExtents(source) : []) {
        writer.addExtent(path, start, deflateRawSync(source.read(start, end - start)));
      }
    }
    for (const [id, fact] of facts) writer.addFact(path, id, fact);
    facts.clear();
    // Lets the handler of Ctrl-C run.
    await nextTurn();
  }
  writer.finish(header);
}
