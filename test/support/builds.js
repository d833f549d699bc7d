import { liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { REPOSITORY, build } from './workbench.js';

/** A program loaded and checked, as `diffProcesses` takes it. */
export function buildOf(program, { gpu = null, machine = liveMachine(), ...environment } = {}) {
  const spec = {
    program,
    environment: { ...AS_LINKED, ...environment },
    target: { ...NO_TARGET, gpu },
  };
  const process = loadProcess(machine, program, spec.environment);
  const report = checkProcess({ process, target: spec.target, catalog: EMPTY_CATALOG });
  return { process, report, spec };
}

/**
 * A script for `build`: `app` needs lib01.so to lib60.so, of which the first two need libleaf.so.
 * Only lib40.so and lib55.so define `shared`. Copies with no soname cost one compile for all.
 */
export const WIDE_PROGRAM = `
  echo | compile gcc c empty.so -shared -nostdlib
  for n in $(seq -w 2 60); do cp empty.so lib$n.so; done
  cp empty.so libleaf.so
  for n in 01 02; do echo | so lib$n.so -nostdlib -L. -lleaf "$BESIDE"; done
  for n in 40 55; do defs $n shared | so lib$n.so -nostdlib; done
  calls main shared | exe app -L. $(seq -w 1 60 | sed 's/^/-l/') "$BESIDE"
`;

/** A fresh build of the example. */
export const exampleTree = () =>
  build(`cp -r '${REPOSITORY}/resources/example' src; sh src/build.sh`);
