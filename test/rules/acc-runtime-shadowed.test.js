import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

// Every library here is a stand-in: none holds NVIDIA code or uses a GPU.
const RULE = 'acc-runtime-shadowed';
const LINK = `link() { out=$1; shift; calls main offload_region | exe $out -L. "$@" "$BESIDE"; }`;
let sdk;
beforeAll(() => {
  sdk = fixture(`${LINK}
    acc_standins .
    link default -lacchost -laccdevice -lnvc
    link nvc-first -lnvc -lacchost -laccdevice`);
});

describe('with -lnvc first', () => {
  test('the stubs win, and the printed link order brings the GPU back', () => {
    expect(sdk.run('nvc-first')).toBe('offload_region=host');
    const finding = sdk.finding(RULE, 'nvc-first');
    expect(finding).toMatchObject({ severity: 'error', certainty: 'certain' });
    expect(finding.symbols).toEqual(['acc_get_num_devices', 'acc_init']);
    expect(finding.objects).toEqual(sdk.paths('libnvc.so', 'libaccdevice.so', 'libacchost.so'));
    expect(finding.tryFix.linkOrder).toEqual(['libacchost.so', 'libaccdevice.so']);

    sdk.build(`${LINK}\nlink relinked ${finding.commands[0]} -lnvc -lacchost -laccdevice`);
    expect(sdk.run('relinked')).toBe('offload_region=gpu');
    expect(sdk.findings('relinked')).toEqual([]);
  });

  test('dropping it gives the normal triple definition', () => {
    expect(sdk.finding(RULE, 'nvc-first').fix).toContain('Drop the explicit -lnvc');
    expect(sdk.run('default')).toBe('offload_region=gpu');
    expect(sdk.findings('default')).toEqual([]);
  });
});

test('breadth-first order does it with no bad -l', () => {
  const link = (out, flags) =>
    `calls main solve | exe ${out} -L. ${flags} -lsolver -lnvc "$BESIDE"`;
  sdk.build(`relay solve offload_region | so libsolver.so -L. -lacchost -laccdevice "$BESIDE"
    ${link('deep', '')}`);
  expect(sdk.run('deep')).toBe('solve=host');
  const finding = sdk.finding(RULE, 'deep');
  expect(finding.fix).toContain('level by level');
  expect(finding.tryFix.linkOrder).toEqual(sdk.paths('libacchost.so', 'libaccdevice.so'));
  sdk.build(link('deep-fixed', finding.commands[0]));
  expect(sdk.run('deep-fixed')).toBe('solve=gpu');
});

test('a preloaded stub is to be taken out', () => {
  const environment = { preload: ['./libnvc.so'] };
  expect(sdk.run('default', environment)).toBe('offload_region=host');
  const { tryFix, commands } = sdk.finding(RULE, 'default', environment);
  expect(commands).toEqual(['unset LD_PRELOAD']);
  expect(sdk.run('default', tryFix)).toBe('offload_region=gpu');
});

test("a host's stubs capture a plug-in's runtime, unless it is opened with RTLD_DEEPBIND", () => {
  sdk.build(`calls plugin_main offload_region | so plugin.so -L. -lacchost -laccdevice "$BESIDE"
    host python libnvc.so "$BESIDE" < /dev/null`);
  const environment = { dlopen: ['./plugin.so'] };
  expect(sdk.run('python', environment)).toBe('offload_region=host');
  expect(sdk.run('python', sdk.finding(RULE, 'python', environment).tryFix)).toBe(
    'offload_region=gpu',
  );
});

test('renamed runtimes and weak stubs are known by their contents', () => {
  sdk.build(`${LINK}
    for pair in acchost:one accdevice:two; do
      cp lib\${pair%:*}.so lib\${pair#*:}.so
      patchelf --set-soname lib\${pair#*:}.so lib\${pair#*:}.so
    done
    echo '__attribute__((weak)) int acc_get_num_devices(int type) { return 0; }' | so libthree.so
    link renamed-broken -lthree -lone -ltwo
    link renamed-healthy -lone -ltwo -lthree`);
  expect(sdk.run('renamed-broken')).toBe('offload_region=host');
  expect(sdk.finding(RULE, 'renamed-broken').objects.slice(0, 2)).toEqual(
    sdk.paths('libthree.so', 'libtwo.so'),
  );
  expect(sdk.run('renamed-healthy')).toBe('offload_region=gpu');
  expect(sdk.findings('renamed-healthy')).toEqual([]);
});

describe('stays quiet on', () => {
  test('a host-only build', () => {
    sdk.build(`${LINK}\nlink host-only -lnvc -lacchost`);
    expect(sdk.run('host-only')).toBe('offload_region=host');
    expect(sdk.findings('host-only')).toEqual([]);
  });

  test('a profiler that passes calls on', () => {
    sdk.build(`so libprofiler.so <<'END'
#include <dlfcn.h>
int acc_get_num_devices(int type) {
  return ((int (*)(int))dlsym((void *)-1, "acc_get_num_devices"))(type);
}
END`);
    const environment = { preload: ['./libprofiler.so'] };
    expect(sdk.run('default', environment)).toBe('offload_region=gpu');
    expect(sdk.findings('default', environment)).toEqual([]);
  });

  test('unrelated acc_ names, even in files named like the SDK', () => {
    sdk.build(`defs first acc_total acc_add | so other/libnvc.so
      defs second acc_total acc_add | so other/libaccdevice.so
      calls main acc_total | exe other/app other/libnvc.so other/libaccdevice.so "$BESIDE"`);
    expect(sdk.run('other/app')).toBe('acc_total=first');
    expect(sdk.findings('other/app')).toEqual([]);
  });
});
