import { expect, test } from 'vitest';
import { distinctBindings } from '../../src-main/analysis/distinct-bindings.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { AS_LINKED } from '../../src-main/model/environment.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { oracle } from '../conformance/oracle.mjs';

test("gdb's bindings are ld.so's, however often its files have been loaded before", () => {
  const real = oracle('/usr/bin/gdb');
  const expected = real.bindings.map(
    ({ from, symbol, version, to }) => `${from} ${symbol} ${version} ${to}`,
  );
  const machine = liveMachine();
  for (let load = 0; load < 4; load++) {
    const rows = distinctBindings(loadProcess(machine, '/usr/bin/gdb', AS_LINKED))
      .filter(({ from }) => !real.unobserved.includes(from.path))
      .map(
        ({ from, reference, to }) =>
          `${from.path} ${reference.name} ${reference.version?.name ?? null} ${to?.path ?? null}`,
      );
    expect(rows.sort().join('\n')).toBe(expected.sort().join('\n'));
  }
});
