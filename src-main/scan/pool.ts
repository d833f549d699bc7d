import { availableParallelism } from 'node:os';
import { Worker, parentPort } from 'node:worker_threads';
import { reasonOf } from '../base/errors.ts';

const MOST_WORKERS = 8;
const HEAP_MB = 2048;

/** The worker's side: answers each batch of paths with a result for each. */
export function serveJobs(job: (path: string) => unknown): void {
  parentPort?.on('message', (paths: string[]) => parentPort?.postMessage(paths.map(job)));
}

export interface Work<Item, Result> {
  /** A module that calls `serveJobs`. */
  script: string;
  batches: Item[][];
  signal: AbortSignal | undefined;
  pathOf(item: Item): string;
  onResult(item: Item, result: Result): void;
  /** The item ended a worker that had been given nothing else. */
  onCrash(item: Item, reason: string): void;
}

function startWorker(script: string) {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  const worker = new Worker(new URL(script), { resourceLimits });
  const death = new Promise<Error>((resolve) => {
    worker.on('error', resolve);
    worker.on('exit', (code) => resolve(new Error(`it exited with code ${code}`)));
  });
  let settle: (outcome: unknown[] | Error) => void = () => undefined;
  worker.on('message', (results: unknown[]) => settle(results));
  let failure: Error | undefined;
  void death.then((error) => settle((failure = error)));
  return {
    stop: () => void worker.terminate(),
    ask: (paths: string[]) =>
      new Promise<unknown[] | Error>((resolve) => {
        settle = resolve;
        if (failure) resolve(failure);
        else worker.postMessage(paths);
      }),
  };
}

async function runLane<Item, Result>(work: Work<Item, Result>, queue: Item[][], end: AbortSignal) {
  let worker: ReturnType<typeof startWorker> | undefined;
  const stop = () => worker?.stop();
  const askNext = () => {
    const batch = end.aborted ? undefined : queue.shift();
    if (!batch) return undefined;
    worker ??= startWorker(work.script);
    return { batch, reply: worker.ask(batch.map(work.pathOf)) };
  };
  end.addEventListener('abort', stop);
  try {
    for (let asked = askNext(); asked;) {
      const { batch } = asked;
      const reply = await asked.reply;
      if (end.aborted) return;
      if (reply instanceof Error) {
        worker = undefined;
        const [only] = batch;
        if (only && batch.length === 1) work.onCrash(only, reasonOf(reply));
        else queue.unshift(...batch.map((item) => [item]));
      }
      // The worker goes on with the next batch while this one is stored.
      asked = askNext();
      if (Array.isArray(reply))
        batch.forEach((item, at) => work.onResult(item, reply[at] as Result));
    }
  } finally {
    stop();
  }
}

/** Runs the batches in worker threads, until all are done or the signal is raised. */
export async function runInWorkers<Item, Result>(work: Work<Item, Result>): Promise<void> {
  const queue = [...work.batches];
  const failed = new AbortController();
  const end = AbortSignal.any([failed.signal, ...(work.signal ? [work.signal] : [])]);
  // One core is left to the caller, which stores the results.
  const lanes = Math.max(1, Math.min(availableParallelism() - 1, MOST_WORKERS));
  try {
    await Promise.all(Array.from({ length: lanes }, () => runLane(work, queue, end)));
  } finally {
    failed.abort();
  }
}
