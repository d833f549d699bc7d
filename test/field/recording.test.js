import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  NO_MISMATCH,
  loggedBindings,
  loggingBindings,
  mappedFiles,
  mismatches,
  resolvedBindings,
  resolvedFiles,
} from '../support/real-run.js';
import { startProgram } from '../support/running.js';
import { build, linkscope, linkscopeJson, scratch } from '../support/workbench.js';
import { stack } from './stacks.js';

const SHOW_MAPS = 'print(open("/proc/self/maps").read(), flush=True)';
const WAIT = 'import os; print(os.getpid(), flush=True); input()';

/** The logs of a run of its own, the largest first. */
function realLogs([command, ...args], env = {}) {
  const folder = scratch();
  const options = { env: { ...process.env, ...loggingBindings(folder), ...env }, stdio: 'ignore' };
  expect(spawnSync(command, args, options).status).toBe(0);
  const logs = fs.readdirSync(folder).map((name) => join(folder, name));
  return logs.sort((a, b) => fs.statSync(b).size - fs.statSync(a).size);
}

function record(command, env) {
  const recording = join(scratch(), 'run.rec');
  const { status, stdout } = linkscope(['record', '-o', recording, '--', ...command], { env });
  expect(status).toBe(0);
  return { recording, stdout, resolved: linkscopeJson(['resolve', '--recording', recording]) };
}

const errorsIn = (...args) =>
  linkscopeJson(['check', ...args]).findings.filter(({ severity }) => severity === 'error');

async function expectLiveProcess([python, ...args]) {
  const running = startProgram(python, args, { stdio: 'pipe' });
  const pid = Number(await running.prints(/^\d+\n/));
  const resolved = linkscopeJson(['resolve', '--pid', pid]);
  const maps = fs.readFileSync(`/proc/${pid}/maps`, 'utf8');
  expect(mismatches(resolvedFiles(resolved), mappedFiles(maps))).toEqual(NO_MISMATCH);
  expect(resolved.run.disagreements).toEqual([]);
  expect(errorsIn('--pid', pid)).toEqual([]);
  await running.stop();
}

describe.each([
  ['torch', 'import torch', /libtorch_global_deps/],
  ['venv-torch', 'import torch', /libcudnn/],
  ['sci', 'import scipy.linalg, sklearn.cluster, h5py', /libopenblas/],
])('%s: %s', (name, code, opened) => {
  const command = (more) => [join(stack(name), 'bin/python'), '-B', '-c', `${code}; ${more}`];

  test('a recording has the files of /proc/self/maps and the bindings of LD_DEBUG', () => {
    const { recording, stdout, resolved } = record(command(SHOW_MAPS));
    expect(mismatches(resolvedFiles(resolved), mappedFiles(stdout))).toEqual(NO_MISMATCH);
    expect([...resolvedFiles(resolved)].join()).toMatch(opened);
    expect(resolved.run.disagreements).toEqual([]);
    const logged = loggedBindings(realLogs(command(SHOW_MAPS))[0], command()[0]);
    expect(mismatches(resolvedBindings(resolved), logged)).toEqual(NO_MISMATCH);
    console.log(
      `${name}: ${resolved.objects.length} files, ${resolved.dlopens.length} dlopens, ${logged.size} bindings`,
    );
    expect(errorsIn('--recording', recording)).toEqual([]);
  });

  test('a live process has the files of its maps, and no error', () =>
    expectLiveProcess(command(WAIT)));
});

function multiplyingWithMkl(more) {
  const code = `import numpy; numpy.ones((300, 300)) @ numpy.ones((300, 300)); ${more}`;
  return [join(stack('torch'), 'bin/python'), '-B', '-c', code];
}

test('MKL: a live process has the files of its maps, and no error', () =>
  expectLiveProcess(multiplyingWithMkl(WAIT)));

test('MKL: the libraries that libmkl_rt opens are recorded', () => {
  const command = multiplyingWithMkl(SHOW_MAPS);
  const { recording, stdout, resolved } = record(command);
  expect(mismatches(resolvedFiles(resolved), mappedFiles(stdout))).toEqual(NO_MISMATCH);
  expect([...resolvedFiles(resolved)].join()).toMatch(/libmkl_core/);
  expect([resolved.run.disagreements, errorsIn('--recording', recording)]).toEqual([[], []]);

  // MKL does not start under LD_BIND_NOW, so the log has only the bindings that cannot wait.
  const logged = loggedBindings(realLogs(command, { LD_BIND_NOW: '' })[0], command[0]);
  expect(mismatches(resolvedBindings(resolved), logged).onlyTheirs).toEqual([]);
  console.log(
    `MKL: ${resolved.objects.length} files, ${resolved.dlopens.length} dlopens, ${logged.size} bindings`,
  );
});

test('Open MPI: both ranks are one process, with the files and bindings of a real one', () => {
  const dir = build(`compile mpicc.openmpi c hello <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
  int rank, c;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  for (FILE *maps = fopen("/proc/self/maps", "r"); rank == 0 && (c = getc(maps)) != EOF;) putchar(c);
  return MPI_Finalize();
}
END`);
  const hello = join(dir, 'hello');
  const command = ['mpirun.openmpi', '--allow-run-as-root', '--oversubscribe', '-n', '2', hello];
  const { recording, stdout, resolved } = record(command);
  const { choices, chosen, closed, disagreements } = resolved.run;
  expect([resolved.program, disagreements]).toEqual([hello, []]);
  expect(choices.find(({ id }) => id === chosen).pids).toHaveLength(2);
  expect(choices.map(({ id }) => id)).toContain('mpirun.openmpi');

  // Open MPI closes the components that it does not choose.
  const { onlyOurs, onlyTheirs } = mismatches(resolvedFiles(resolved), mappedFiles(stdout));
  expect([onlyTheirs, onlyOurs.filter((path) => !closed.includes(path))]).toEqual([[], []]);
  const log = realLogs(command).find((path) =>
    fs.readFileSync(path, 'utf8').includes(`control: ${hello}`),
  );
  const logged = loggedBindings(log, hello);
  expect(mismatches(resolvedBindings(resolved), logged)).toEqual(NO_MISMATCH);
  console.log(
    `Open MPI: ${resolved.objects.length} files, ${resolved.dlopens.length} dlopens, ${logged.size} bindings`,
  );
  expect(errorsIn('--recording', recording)).toEqual([]);
});
