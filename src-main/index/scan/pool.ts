import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker, parentPort } from 'node:worker_threads';
import { reasonOf } from '../../base/errors.ts';

/** One thread writes the index, and more readers than this would only wait for it. */
const MOST_WORKERS = 4;
const WORKER_LIMITS = {
  maxOldGenerationSizeMb: 2048,
  // A reader keeps nothing from one file to the next. Left to V8, this grows by 150 MB in a long scan.
  maxYoungGenerationSizeMb: 24,
  // By default each worker reserves 512 MB for code, which a login node's ulimit counts.
  codeRangeSizeMb: 32,
};

/** The worker's side: answers each batch of paths with a result for each. */
export function serveJobs(job: (path: string) => unknown): void {
  parentPort?.on('message', (paths: string[]) => parentPort?.postMessage(paths.map(job)));
}

export interface Work<Item, Result> {
  /** The URL of a module that calls `serveJobs`. */
  script: string;
  /** Does the job on this thread instead, for files that no other thread has open. */
  here?: (path: string) => Result;
  batches: Item[][];
  /** How many batches the workers together are given at a time, so that none waits on `onResult`. */
  ahead: number;
  signal: AbortSignal | undefined;
  pathOf(item: Item): string;
  onResult(item: Item, result: Result): void;
  /** Called when a worker crashed on this item with no other in its batch. */
  onCrash(item: Item, reason: string): void;
}

/** Feeds one worker until the queue is empty, the work is ended, or the worker dies. */
function runWorker<Item, Result>(work: Work<Item, Result>, queue: Item[][], end: AbortSignal) {
  const worker = new Worker(new URL(work.script), { resourceLimits: WORKER_LIMITS });
  const given: Item[][] = [];
  const stop = () => void worker.terminate();
  const give = () => {
    const batch = queue.shift();
    if (!batch) return;
    given.push(batch);
    worker.postMessage(batch.map(work.pathOf));
  };
  end.addEventListener('abort', stop);
  give();
  // Deferred, so that every worker gets one batch before any gets a second.
  queueMicrotask(() => Array.from({ length: work.ahead - 1 }, give));

  return new Promise<{ unanswered: Item[][]; reason: string }>((resolve, reject) => {
    let reason: string | undefined;
    worker.on('error', (error) => (reason = reasonOf(error)));
    worker.on('exit', (code) => resolve({ unanswered: given, reason: reason ?? `exit ${code}` }));
    worker.on('message', (results: Result[]) => {
      if (end.aborted) return;
      const batch = given.shift() ?? [];
      give();
      if (given.length === 0) stop();
      try {
        batch.forEach((item, at) => work.onResult(item, results[at] as Result));
      } catch (error) {
        stop();
        reject(error);
      }
    });
  }).finally(() => end.removeEventListener('abort', stop));
}

/** A worker answers in order, so the first batch it left unanswered is the one that ended it. */
async function runLane<Item, Result>(work: Work<Item, Result>, queue: Item[][], end: AbortSignal) {
  while (queue.length > 0 && !end.aborted) {
    const { unanswered, reason } = await runWorker(work, queue, end);
    const [suspects = [], ...innocent] = end.aborted ? [] : unanswered;
    queue.unshift(...innocent);
    if (suspects.length > 1) queue.unshift(...suspects.map((item) => [item]));
    else suspects.forEach((item) => work.onCrash(item, reason));
  }
}

async function runHere<Item, Result>(work: Work<Item, Result>, job: (path: string) => Result) {
  for (const item of work.batches.flat()) {
    await nextTurn();
    if (work.signal?.aborted) return;
    work.onResult(item, job(work.pathOf(item)));
  }
}

/** Runs the batches in worker threads, until all are done or the signal is raised. */
export async function runInWorkers<Item, Result>(work: Work<Item, Result>): Promise<void> {
  if (work.here) return runHere(work, work.here);
  const queue = [...work.batches];
  const failed = new AbortController();
  const end = AbortSignal.any([failed.signal, ...(work.signal ? [work.signal] : [])]);
  // One core is left to the caller, which stores the results.
  const lanes = Math.max(1, Math.min(availableParallelism() - 1, MOST_WORKERS));
  const share = { ...work, ahead: Math.ceil(work.ahead / lanes) };
  try {
    await Promise.all(Array.from({ length: lanes }, () => runLane(share, queue, end)));
  } finally {
    failed.abort();
  }
}
