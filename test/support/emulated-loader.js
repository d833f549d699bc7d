// The answer of a loader other than this machine's: it traces the program under qemu-user, whose
// -L makes it look inside a root first. No code of the program runs.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const TRACING = [
  'LD_TRACE_LOADED_OBJECTS=1',
  'LD_WARN=1',
  'LD_BIND_NOW=1',
  'LD_DEBUG=reloc bindings',
];
const BINDING = /binding file (.*) \[0\] to (.*) \[0\]: \w+ symbol `(.*)'(?: \[(.*)\])?$/;

const row = ({ from, symbol, version, to }) => `${from} ${symbol}@${version ?? ''} ${to}`;

export function emulatedLoader({ qemu, cpu, root, program, env = [] }) {
  const options = ['-L', root, ...(cpu ? ['-cpu', cpu] : [])];
  const variables = [...TRACING, ...env].flatMap((variable) => ['-E', variable]);
  const { stdout, stderr, status, error } = spawnSync(qemu, [...options, ...variables, program], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH },
  });
  if (status !== 0) throw new Error(`${qemu}: ${error ?? stderr}`);
  const real = (path) => fs.realpathSync.native(fs.existsSync(root + path) ? root + path : path);
  const listed = [...stdout.matchAll(/^\t(?:.* => )?(\/.*) \(0x\w+\)$/gm)].map((match) => match[1]);
  const bindings = new Set();
  let relocating = null;
  for (const line of stderr.split('\n')) {
    relocating = /relocation processing: (\S+)/.exec(line)?.[1] ?? relocating;
    const [, from, to, symbol, version] = BINDING.exec(line) ?? [];
    if (from === relocating) bindings.add(row({ from: real(from), symbol, version, to: real(to) }));
  }
  return { order: [program, ...listed].map(real), bindings: [...bindings].sort() };
}

/** Ours, in the same shape. Tracing logs no failed lookup, and ends before ld.so relocates itself. */
export function comparable({ objects, bindings }) {
  const interpreter = objects.find(({ role }) => role === 'interpreter').path;
  const logged = bindings.filter(({ from, to }) => to !== null && from !== interpreter);
  return { order: objects.map(({ path }) => path), bindings: logged.map(row).sort() };
}
