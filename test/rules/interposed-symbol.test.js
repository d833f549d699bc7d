import { describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

const { finding, findings, run, build } = fixture(`
  cat > order.c <<'END'
void order_nodes(INDEX *n, INDEX *order) { for (INDEX i = 0; i < *n; i++) order[i] = *n - i; }
END
  cat > user.c <<'END'
void order_nodes(INDEX *, INDEX *);
const char *NAME(void) { INDEX n = 2, order[4] = {0}; order_nodes(&n, order); return order[1] == 1 ? "right" : "wrong"; }
END
  cat > widths.sh <<'END'
for pair in int:narrow long:wide; do
  so widths/lib\${pair%:*}.so -DINDEX=\${pair%:*} $flags < order.c
  so widths/lib\${pair#*:}.so -DINDEX=\${pair%:*} -DNAME=\${pair#*:} widths/lib\${pair%:*}.so "$BESIDE" < user.c
done
calls main narrow wide | exe widths/app widths/libnarrow.so widths/libwide.so "$BESIDE"
END
  flags=; . ./widths.sh

  echo 'int workspace[8];' | so kinds/libdata.so
  { defs ok workspace; relay solve workspace; } | so kinds/libsolver.so
  calls main solve | exe kinds/app kinds/libdata.so kinds/libsolver.so "$BESIDE"

  { defs core scale offset; relay compute scale; } | so parts/libcore.so
  { defs threaded scale; relay threads offset; } | so parts/libthread.so
  calls main compute threads | exe parts/app parts/libthread.so parts/libcore.so "$BESIDE"

  defs real step | so tool/libreal.so
  relay work step | so tool/libuser.so tool/libreal.so "$BESIDE"
  echo 'void *dlsym(void *, const char *); const char *step(void) { return ((const char *(*)(void))dlsym((void *)-1, "step"))(); }' | so tool/libprofiler.so
  calls main work | exe tool/app tool/libprofiler.so tool/libuser.so "$BESIDE"
`);

test('two index widths cross, until the printed flag gives each its own versions', () => {
  expect(run('widths/app')).toBe('narrow=right wide=wrong');
  const { symbols, commands, severity } = finding('interposed-symbol', 'widths/app');
  expect([severity, symbols]).toEqual(['warning', ['order_nodes']]);
  build(`flags='${commands[0]}'; . ./widths.sh`);
  expect([run('widths/app'), findings('widths/app')]).toEqual(['narrow=right wide=right', []]);
});

test("a function that gets another library's variable is an error, until the printed flag binds it", () => {
  expect(run('kinds/app')).toContain('SIGSEGV');
  const { severity, commands } = finding('interposed-symbol', 'kinds/app');
  expect(severity).toBe('error');
  build(`{ defs ok workspace; relay solve workspace; } | so kinds/libsolver.so ${commands[0]}`);
  expect([run('kinds/app'), findings('kinds/app')]).toEqual(['solve=ok', []]);
});

describe('is quiet on', () => {
  test.each([
    ['the layers of one product, as MKL has them', 'parts/app', 'compute=threaded threads=core'],
    ['a profiler that passes the call on', 'tool/app', 'work=real'],
  ])('%s', (_, program, prints) => {
    expect([run(program), findings(program)]).toEqual([prints, []]);
  });
});

test('COMMON blocks are shared on purpose', () => {
  build(`
    blocks='integer a, b, c; common /one/ a /two/ b /three/ c'
    echo "subroutine fill; $blocks; a = 1; b = 2; c = 3; end" |
      gfortran -ffree-form -x f95 - -shared -fPIC -o libfill.so
    echo "$blocks; call fill; print *, a + b + c; end" |
      gfortran -ffree-form -x f95 - -x none libfill.so "$BESIDE" -o fortran`);
  expect([run('fortran'), findings('fortran')]).toEqual(['6', []]);
});

test.each([
  ['calls into its program', 'relay greet host_only', 'note'],
  ['stands alone', 'true', 'warning'],
])("a plug-in that %s, and holds a copy of the program's helpers", (_, more, severity) => {
  build(`
    { defs host one two three host_only; } | host helper-host -rdynamic
    { defs plugin one two three; calls plugin_main one; ${more}; } | so helper.so`);
  const given = { dlopen: ['./helper.so'] };
  expect(run('helper-host', given)).toContain('host');
  expect(finding('interposed-symbol', 'helper-host', given).severity).toBe(severity);
});
