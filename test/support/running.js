import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll } from 'vitest';

const started = [];
afterAll(() => Promise.all(started.map((program) => program.stop())));

/** Starts a program that keeps running; it is stopped when the test file ends. */
export function startProgram(command, args, options) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => (printed[name] += text));
  }
  const ended = once(child, 'close').then(([code, signal]) => ({ code, signal }));

  /** The first match of `pattern` in what the program prints. */
  const prints = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(printed.stdout + printed.stderr);
        if (match) resolve(match[0]);
      };
      look();
      child.stdout.on('data', look);
      child.stderr.on('data', look);
      ended.then(() => reject(new Error(`ended before printing ${pattern}: ${printed.stderr}`)));
    });

  const program = {
    printed,
    ended,
    prints,
    address: () => prints(/http:\/\/\S+(?=\n)/),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
  started.push(program);
  return program;
}
