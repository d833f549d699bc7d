// Twenty libraries that all define and use the same weak names, as heavy use of templates makes them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { LINKSCOPE, WORK, inTurns, measure, printRatio } from './measure.js';

const NAMES = 100_000;
const LIBRARIES = 20;

function assembly() {
  const names = Array.from({ length: NAMES }, (_, at) => `_ZN5stack6KernelILi${at}EE3runEv`);
  const functions = names.map((name) => `.weak ${name}\n.type ${name},@function\n${name}: ret`);
  const uses = names.map((name) => `.quad ${name}`);
  return ['.text', ...functions, '.data', ...uses, '.section .note.GNU-stack', ''].join('\n');
}

export function weak() {
  const cwd = join(WORK, 'weak');
  fs.mkdirSync(cwd);
  const gcc = (args, input) => execFileSync('gcc', args, { cwd, input });
  gcc(['-c', '-xassembler', '-', '-o', 'names.o'], assembly());
  const libraries = Array.from({ length: LIBRARIES }, (_, at) => `libweak${at}.so`);
  for (const name of libraries) gcc(['-shared', 'names.o', `-Wl,-soname,${name}`, '-o', name]);
  const linked = ['-xnone', '-Wl,--no-as-needed,-rpath,$ORIGIN', ...libraries];
  gcc(['-xc', '-', ...linked, '-o', 'app'], 'int main() {}');

  const app = join(cwd, 'app');
  const [peer, ours] = inTurns(
    3,
    () => measure(['env', 'LD_DEBUG=bindings', 'ldd', '-r', app]),
    () => measure([LINKSCOPE, 'check', app]),
  );
  const work = `check of ${NAMES.toLocaleString('en')} weak names in each of ${LIBRARIES} libraries`;
  printRatio({ work, ours, peerName: 'LD_DEBUG=bindings ldd -r', peer, mostMegabytes: 500 });
  fs.rmSync(cwd, { recursive: true });
}
