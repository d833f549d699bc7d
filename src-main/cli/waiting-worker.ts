import fs from 'node:fs';
import { workerData } from 'node:worker_threads';
import { ERASE_LINE, LINE } from './waiting.ts';

const STDERR = 2;

const { shared, label } = workerData as { shared: Int32Array; label: string };

function draw(): void {
  const state = Atomics.load(shared, 0);
  if (state === LINE.STOPPED) return clearInterval(timer);
  if (Atomics.compareExchange(shared, 0, state, LINE.BEING_DRAWN) !== state) return;
  try {
    fs.writeSync(STDERR, `${ERASE_LINE}${label}: working, ${Math.round(process.uptime())} s`);
  } finally {
    Atomics.store(shared, 0, LINE.SHOWN);
  }
}

const timer = setInterval(draw, 1000);
