// A command that takes over a second says so on the terminal. It works without pause, so its own
// timers would never fire: a second thread draws the line.

/** The states of the one cell that the two threads share. */
export const LINE = { BLANK: 0, SHOWN: 1, BEING_DRAWN: 2, STOPPED: 3 } as const;
export const ERASE_LINE = '\r\x1b[K';

let shared: Int32Array | undefined;

export function startWaiting(label: string): void {
  if (!process.stderr.isTTY) return;
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  shared = new Int32Array(new SharedArrayBuffer(4));
  const script = new URL(import.meta.resolve('./waiting-worker.ts'));
  const workerData = { shared, label };
  // The command does not depend on it, so a thread that cannot start is no failure.
  new Worker(script, { workerData, resourceLimits: { codeRangeSizeMb: 16 } })
    .on('error', stopWaiting)
    .unref();
  process.on('exit', stopWaiting);
}

function erase(next: number): void {
  while (shared) {
    const state = Atomics.load(shared, 0);
    if (state === LINE.BEING_DRAWN || Atomics.compareExchange(shared, 0, state, next) !== state)
      continue;
    if (state === LINE.SHOWN) process.stderr.write(ERASE_LINE);
    return;
  }
}

/** Makes room for a remark. The line comes back below it. */
export const pauseWaiting = () => erase(LINE.BLANK);

export function stopWaiting(): void {
  erase(LINE.STOPPED);
  shared = undefined;
}
