import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { installedSdks } from '../../analysis/toolchains/installed-sdks.ts';
import { liveMachine } from '../../machine/machine.ts';
import type { Skipped } from '../../machine/walk.ts';
import { DamagedIndexError, asIndexError } from '../store/index-error.ts';
import { connect, discardIndex } from '../store/index-file.ts';
import { listSkipped, pathsNamed, totals } from '../store/listings.ts';
import { defaultIndexIfAny, isDefaultIndex } from '../store/location.ts';
import { outermost, withinRoots } from '../store/scope.ts';
import { addSymbolRows } from '../store/symbol-rows.ts';
import { unseenInIndex } from '../store/unseen.ts';
import { IndexWriter } from '../store/writer.ts';
import { refuseInsideRoots } from './output-guard.ts';
import { planScan } from './plan.ts';
import { walkRoots, type FoundFile, type Walk } from './survey.ts';
import type { ScanControls, ScanRequest, ScanResult } from './types.ts';

const FILES_PER_TURN = 256;
const EVERYTHING = { offset: 0, limit: -1 };

function walkOf(request: ScanRequest, { packed }: ScanControls): Walk {
  const machine = packed ?? liveMachine(request.sysroot);
  const realPath = (root: string) => (request.rootsMayVanish ? root : machine.require(root).path);
  const roots = outermost(request.roots.map(realPath));
  const isGuarded = !packed && !isDefaultIndex(request.indexPath);
  const index = isGuarded ? machine.locate(request.indexPath).path : null;
  if (index !== null) refuseInsideRoots(request.indexPath, index, roots);
  const cache = defaultIndexIfAny();
  return {
    machine,
    roots,
    index,
    excluded: cache && liveMachine().locate(dirname(cache)).path,
    mayRead: withinRoots(request.confined ? [...roots, ...(request.served ?? [])] : null),
  };
}

async function survey(walk: Walk, { signal, onProgress }: ScanControls) {
  const files: FoundFile[] = [];
  const unreached: Skipped[] = [];
  for (const found of walkRoots(walk)) {
    if ('reason' in found) {
      unreached.push(found);
    } else if (files.push(found) % FILES_PER_TURN === 0) {
      onProgress?.({ filesDone: 0, filesTotal: files.length, symbols: 0, current: found.path });
      await nextTurn();
    }
    if (signal?.aborted) return null;
  }
  return { files, unreached };
}

/** Gives the number of unchanged files. */
async function update(writer: IndexWriter, request: ScanRequest, controls: ScanControls) {
  // Asked again now that the index exists, since its folder may be one to leave out.
  const walk = walkOf(request, controls);
  writer.addRoots(walk.roots);
  const found = await survey(walk, controls);
  if (!found) return 0;
  const plan = planScan(writer, walk.roots, found.files);
  writer.applyWalk(walk.roots, {
    ...plan,
    unreached: found.unreached,
    isDone: plan.toRead.length === 0,
  });
  if (plan.toRead.length > 0) {
    const { readFiles } = await import('./read-files.ts');
    await readFiles(writer, plan.toRead, new Set(request.first), controls);
    if (!controls.signal?.aborted) writer.markFinished(walk.roots);
  }
  return plan.unchanged;
}

async function scanOnce(request: ScanRequest, controls: ScanControls): Promise<ScanResult> {
  const { machine, roots } = walkOf(request, controls);
  const db = connect(request.indexPath);
  try {
    const writer = new IndexWriter(db);
    writer.checkPages();
    const unchanged = await update(writer, request, controls);
    if (request.sqlIndex && !controls.signal?.aborted) addSymbolRows(db);
    const { files, symbols } = totals(db, roots);
    const skipped = listSkipped(db, EVERYTHING, roots).rows;
    const unseen = unseenInIndex(db, roots);
    const cancelled = controls.signal?.aborted ?? false;
    const filesNamed = (name: string) => pathsNamed(db, name, roots);
    const sdks = installedSdks(machine, { filesNamed }, roots);
    return { roots, files, symbols, unchanged, skipped, unseen, sdks, cancelled, rebuilt: false };
  } catch (error) {
    throw asIndexError(db.name, error);
  } finally {
    db.close();
  }
}

/** Walks and writes on the caller's thread, which suits a command. A window calls `scan`. */
export async function runScan(request: ScanRequest, controls: ScanControls): Promise<ScanResult> {
  try {
    return await scanOnce(request, controls);
  } catch (error) {
    if (!(error instanceof DamagedIndexError)) throw error;
    discardIndex(request.indexPath);
    return { ...(await scanOnce(request, controls)), rebuilt: true };
  }
}
