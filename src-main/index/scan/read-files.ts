import { LARGE_FILE_BYTES } from '../../model/index-rows.ts';
import type { Content, IndexWriter } from '../store/writer.ts';
import { emptyContent } from './empty-content.ts';
import type { Names } from './plan.ts';
import { runInWorkers } from './pool.ts';
import type { ScanControls } from './types.ts';

const BATCH_FILES = 32;
const BATCH_BYTES = 64 << 20;
/** Enough that the readers have work for as long as a commit lasts. */
const BATCHES_AHEAD = 32;

// A commit costs two syncs, and keeps readers of the index waiting while it lasts.
const COMMIT_SYMBOLS = 100_000;
const COMMIT_MS = 1000;

function inBatches(files: Names[]): Names[][] {
  const batches: Names[][] = [];
  let bytes = 0;
  for (const file of files) {
    const last = batches.at(-1);
    bytes += file[0].size;
    if (last && last.length < BATCH_FILES && bytes <= BATCH_BYTES) {
      last.push(file);
    } else {
      batches.push([file]);
      bytes = file[0].size;
    }
  }
  return batches;
}

/** Reads the files in worker threads, and stores them as they come. */
export async function readFiles(
  writer: IndexWriter,
  files: Names[],
  first: Set<string>,
  { signal, onProgress, packed }: ScanControls,
): Promise<void> {
  const isFirst = (names: Names) => names.some(({ realPath }) => first.has(realPath));
  // Large files are most of a window's map, which waits for their device code.
  const turnOf = (names: Names) => (isFirst(names) ? 0 : names[0].size > LARGE_FILE_BYTES ? 1 : 2);
  const progress = { filesDone: 0, filesTotal: files.length, symbols: 0, current: '' };
  let unsaved: { aliases: Names; content: Content }[] = [];
  let saved = { symbols: 0, time: performance.now() };

  const commit = () => {
    if (unsaved.length > 0) writer.addFiles(unsaved);
    unsaved = [];
    saved = { symbols: progress.symbols, time: performance.now() };
  };
  const onResult = (aliases: Names, content: Content) => {
    unsaved.push({ aliases, content });
    progress.filesDone++;
    progress.symbols += content.symbols;
    const isLarge = progress.symbols - saved.symbols >= COMMIT_SYMBOLS;
    if (isLarge || performance.now() - saved.time >= COMMIT_MS || isFirst(aliases)) commit();
    onProgress?.({ ...progress, current: aliases[0].path });
  };

  const reader = packed && (await import('./read-content.ts'));
  await runInWorkers<Names, Content>({
    here: reader && ((path) => reader.readPackedContent(packed, path)),
    script: import.meta.resolve('./content-worker.ts'),
    batches: [0, 1, 2].flatMap((turn) => inBatches(files.filter((each) => turnOf(each) === turn))),
    ahead: BATCHES_AHEAD,
    signal,
    pathOf: ([{ realPath }]) => realPath,
    onResult,
    onCrash: (names, reason) => onResult(names, emptyContent(`its reader crashed: ${reason}`)),
  });
  commit();
}
