import { beforeAll, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';
import { NVHPC } from '../support/nvhpc-runtime.js';

// libgomp is GCC's real one. NVIDIA's libraries are stand-ins.
const RULE = 'mixed-runtimes';
let stack;
beforeAll(() => {
  stack = fixture(`${NVHPC}
    runtime plain
    hooked() { cp -r plain $1; cat "$EXAMPLE/acchost.c" - | so $1/libacchost.so -I"$EXAMPLE"; }
    hooked weak <<'END'
void acc_register_library(void) __attribute__((weak));
__attribute__((constructor)) static void start(void) { if (acc_register_library) acc_register_library(); }
END
    hooked dlsym <<'END'
#include <dlfcn.h>
__attribute__((constructor)) static void start(void) {
  void (*hook)(void) = dlsym(0, "acc_register_library");
  if (hook) hook();
}
END
    cp -r weak whole
    echo 'void GOMP_barrier(void) {} void __kmpc_fork_call(void) {}' |
      so whole/libnvomp.so -Wl,--version-script=/dev/fd/4 4<<'END'
GOMP_1.0 { GOMP_barrier; };
END
    ln -s libnvomp.so whole/libgomp.so.1
    echo 'void GOMP_barrier(void); const char *wait_all(void) { GOMP_barrier(); return "ok"; }' |
      so libcodec.so -lgomp
    link() {
      sdk=$1 out=$2; shift 2
      { region offload; calls main offload; } | exe $out -L. -L$sdk "$@" "$BESIDE:\\$ORIGIN/$sdk"
    }
    ACC='-lacchost -laccdevice -lnvc'
    for sdk in plain weak dlsym; do link $sdk $sdk-app $ACC -lcodec; done
    link weak alone $ACC
    link weak stray $ACC -lgomp
    { region offload; calls main offload; } |
      exe whole-app -L. -Lwhole $ACC -lcodec "$BESIDE:\\$ORIGIN/whole"
    echo 'int acc_get_num_devices(int), printf(const char *, ...);
      int main(void) { printf("%d", acc_get_num_devices(4)); }' |
      exe first -Lplain -lgomp $ACC "$BESIDE/plain"`);
});

test.each([
  ['weak', 'certain'],
  ['dlsym', 'likely'],
])('libgomp loaded last stops a runtime that finds its hook: %s', (way, certainty) => {
  expect(stack.run(`${way}-app`)).toBe('libgomp: TODO');
  const finding = stack.finding(RULE, `${way}-app`);
  expect(finding).toMatchObject({
    severity: 'error',
    certainty,
    symbols: ['acc_register_library'],
  });
  expect(finding.symptom).toContain('libgomp: TODO');
  expect(finding.fix).toContain('libcodec.so');
  // libcodec.so calls libgomp, so it cannot simply be dropped.
  expect(finding.trial.outcome).toBe('failed');
});

test('a runtime with no hook runs, and libgomp is only a warning', () => {
  expect(stack.run('plain-app')).toBe('offload=gpu');
  expect(stack.finding(RULE, 'plain-app').severity).toBe('warning');
});

test('libgomp loaded first wins acc_* and finds no GPU', () => {
  expect(stack.run('first')).toBe('0');
  expect(stack.finding(RULE, 'first')).toMatchObject({
    severity: 'error',
    symbols: expect.arrayContaining(['acc_get_num_devices']),
  });
});

test('a -lgomp that nothing uses is to be dropped', () => {
  expect([stack.run('stray'), stack.run('alone')]).toEqual(['libgomp: TODO', 'offload=gpu']);
  const { fix, trial } = stack.finding(RULE, 'stray');
  expect([fix, trial.outcome]).toEqual([expect.stringContaining('drop -lgomp'), 'worked']);
  expect(stack.findings('alone')).toEqual([]);
});

test("the SDK's own libgomp.so.1 is the cure, where it has one", () => {
  expect(stack.run('whole-app')).toBe('libgomp: TODO');
  const { commands } = stack.finding(RULE, 'whole-app');
  expect(stack.runAfter(commands[0], 'whole-app')).toBe('offload=gpu');
});

test('a preloaded libgomp is to be taken out', () => {
  const environment = { preload: ['libgomp.so.1'] };
  expect(stack.run('alone', environment)).toBe('libgomp: TODO');
  expect(stack.run('alone', stack.finding(RULE, 'alone', environment).tryFix)).toBe('offload=gpu');
});
