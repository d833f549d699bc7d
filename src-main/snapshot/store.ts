import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { deflateRawSync } from 'node:zlib';
import { probeDeviceFacts } from '../analysis/device/summary.ts';
import { probeToolchain } from '../analysis/toolchains/built-with.ts';
import { attempt, sightOf } from '../base/errors.ts';
import { unseenAt, type Unseen } from '../base/unseen.ts';
import { SnapshotWriter } from '../index/store/snapshot-file.ts';
import { probeForRules } from '../rules/probes.ts';
import { CapturingBinary, LISTING_FAILURE, tableExtents, type CapturingTree } from './capture.ts';
import { FILE_FACT, type SnapshotHeader } from './format.ts';

export interface Capture {
  tree: CapturingTree;
  /** The files that a what-if may load, and of which any rule may then ask its probes. */
  loadable: Set<string>;
  header: SnapshotHeader;
}

function storeTables(
  writer: SnapshotWriter,
  path: string,
  binary: CapturingBinary,
  isLoadable: boolean,
) {
  const { source } = binary;
  attempt(() => probeDeviceFacts(binary));
  probeToolchain(binary);
  if (isLoadable) probeForRules(binary);
  for (const { start, end } of binary.format === 'elf' ? tableExtents(source) : []) {
    writer.addExtent(path, start, deflateRawSync(source.read(start, end - start)));
  }
}

/** The names that a folder listed, and that were gone when they were looked at. */
function vanishedFrom({ listings, entries }: CapturingTree): Unseen[] {
  return [...listings]
    .flatMap(([folder, names]) => names.map((name) => join(folder, name)))
    .filter((path) => entries.get(path)?.kind === 'absent')
    .map((path) => unseenAt('changed', path));
}

/**
 * Makes the finished index at `indexPath` a snapshot. Of a file's bytes, only ELF tables go in.
 * Gives what was removed or rewritten meanwhile, and is therefore stored as unseen.
 */
export async function storeCapture({ tree, loadable, header }: Capture, indexPath: string) {
  const writer = new SnapshotWriter(indexPath);
  for (const [path, entry] of tree.entries) writer.addEntry(path, entry);
  for (const [path, names] of tree.listings) writer.addListing(path, names);
  for (const [path, failure] of tree.unlisted) writer.addFact(path, LISTING_FAILURE, failure);
  const lost = vanishedFrom(tree);
  const failures = [...tree.unlisted.values()].flatMap(({ unseen }) => unseen ?? []);
  for (const [path, { source, facts }] of tree.files) {
    const binary = source && new CapturingBinary(source, facts);
    const stored = binary && sightOf(() => storeTables(writer, path, binary, loadable.has(path)));
    if (stored?.state === 'unseen') {
      lost.push(stored.unseen);
      facts.set(FILE_FACT, { failure: stored.unseen.reason, unseen: stored.unseen });
    }
    for (const fact of facts.values()) {
      if ('failure' in fact && fact.unseen) failures.push(fact.unseen);
    }
    for (const [id, fact] of facts) writer.addFact(path, id, fact);
    facts.clear();
    // Lets the handler of Ctrl-C run.
    await nextTurn();
  }
  writer.finish(header);
  return [...lost, ...failures.filter(({ cause }) => cause === 'changed')];
}
