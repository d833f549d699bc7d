import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';
import { NVHPC } from '../support/nvhpc-runtime.js';

const RULE = 'acc-runtime-shadowed';
const SHELL = `${NVHPC}
link() {
  out=$1; shift
  { region offload; imports $MARKS; calls main offload; } | exe $out -L. "$@" "$BESIDE"
}
MARKS=
`;
let sdk;
const build = (script) => sdk.build(SHELL + script);
const ofRule = (...args) => sdk.findings(...args).filter(({ rule }) => rule === RULE);

beforeAll(() => {
  sdk = fixture(`${SHELL}
    runtime .
    link default -lacchost -laccdevice -lnvc
    link nvc-first -lnvc -lacchost -laccdevice`);
});

describe('with -lnvc first', () => {
  test("the stubs win the runtime's own calls, and the printed link order cures it", () => {
    expect(sdk.run('nvc-first')).toBe('offload=host');
    const finding = sdk.finding(RULE, 'nvc-first');
    expect(finding).toMatchObject({ severity: 'error', certainty: 'certain' });
    expect(finding.symbols.toSorted()).toEqual(['__pgi_uacc_cuda_count', '__pgi_uacc_cuda_init']);
    expect(finding.objects).toEqual(sdk.paths('libnvc.so', 'libaccdevice.so', 'libacchost.so'));
    expect(finding.tryFix.linkOrder).toEqual(['libacchost.so', 'libaccdevice.so']);
    expect(finding.fix).toContain('Move -lnvc behind libacchost.so and libaccdevice.so');

    build(`link relinked ${finding.commands[0]} -lnvc -lacchost -laccdevice`);
    expect(sdk.run('relinked')).toBe('offload=gpu');
    expect(sdk.findings('relinked')).toEqual([]);
  });

  test('they win acc_* from libacchost too, and those names come first', () => {
    build('MARKS=acc_get_num_devices; link api -lnvc -lacchost -laccdevice');
    const { symbols, objects, lens } = sdk.finding(RULE, 'api');
    expect([symbols[0], lens]).toEqual(['acc_get_num_devices', 'acc_*']);
    expect(objects).toContain(sdk.paths('libacchost.so')[0]);
  });

  test('between the two halves it does the same harm', () => {
    build('link between -lacchost -lnvc -laccdevice');
    expect(sdk.run('between')).toBe('offload=host');
    expect(sdk.finding(RULE, 'between').trial.outcome).toBe('worked');
  });

  test.each([
    ['__pgi_uacc_set_link_cuda __pgi_uacc_set_link_host', /^[^"]*on the CPU, with no message\.$/],
    ['__pgi_uacc_set_link_cuda', /^The program finds no GPU, and its first .* stops it/],
  ])('the symptom follows what was linked in: %s', (marks, symptom) => {
    build(`MARKS='${marks} __pgi_uacc_launch'; link marked -lnvc -lacchost -laccdevice`);
    const [finding] = ofRule('marked');
    expect(finding.symptom).toMatch(symptom);
    expect(finding.fix).toContain('Drop the explicit -lnvc');
  });

  test("CMake is blamed only in its own build tree, and not for a link by NVHPC's driver", () => {
    build(`mkdir -p tree; touch tree/CMakeCache.txt; BESIDE=$RUNPATH'$ORIGIN/..'
      link tree/by-gcc -lnvc -lacchost -laccdevice
      MARKS=__nv_init_env; link tree/by-nvhpc -lnvc -lacchost -laccdevice`);
    const blamesCMake = (program) => ofRule(program)[0].fix.includes('CMake');
    expect(['nvc-first', 'tree/by-gcc', 'tree/by-nvhpc'].map(blamesCMake)).toEqual([
      false,
      true,
      false,
    ]);
  });
});

test('breadth-first order does it with no bad -l', () => {
  const link = (out, flags) =>
    `calls main solve | exe ${out} -L. ${flags} -lsolver -lnvc "$BESIDE"`;
  build(`region solve | so libsolver.so -L. -lacchost -laccdevice -lnvc "$BESIDE"
    ${link('deep', '')}`);
  expect(sdk.run('deep')).toBe('solve=host');
  const finding = sdk.finding(RULE, 'deep');
  expect(finding.fix).toContain('level by level');
  expect(finding.tryFix.linkOrder).toEqual(sdk.paths('libacchost.so', 'libaccdevice.so'));
  build(link('deep-fixed', finding.commands[0]));
  expect(sdk.run('deep-fixed')).toBe('solve=gpu');
});

test("a library's own link line is the one to mend", () => {
  const library = (flags) =>
    `region solve | so libwrong.so -L. ${flags} -lnvc -lacchost -laccdevice "$BESIDE"`;
  build(`${library('')}; calls main solve | exe user -L. -lwrong "$BESIDE"`);
  expect(sdk.run('user')).toBe('solve=host');
  const { fix, trial, commands } = sdk.finding(RULE, 'user');
  expect([fix, trial.outcome]).toEqual([expect.stringContaining('line of libwrong.so'), 'worked']);
  build(library(commands[0]));
  expect(sdk.run('user')).toBe('solve=gpu');
});

test('a preloaded stub is to be taken out', () => {
  const environment = { preload: ['./libnvc.so'] };
  expect(sdk.run('default', environment)).toBe('offload=host');
  const { tryFix, commands } = sdk.finding(RULE, 'default', environment);
  expect(commands).toEqual(['unset LD_PRELOAD']);
  expect(sdk.run('default', tryFix)).toBe('offload=gpu');
});

test("a program's stubs capture a plug-in's runtime, unless it is opened with RTLD_DEEPBIND", () => {
  build(`{ region offload; calls plugin_main offload; } |
      so plugin.so -L. -lacchost -laccdevice -lnvc "$BESIDE"
    host python libnvc.so "$BESIDE" < /dev/null`);
  const environment = { dlopen: ['./plugin.so'] };
  expect(sdk.run('python', environment)).toBe('offload=host');
  expect(sdk.run('python', sdk.finding(RULE, 'python', environment).tryFix)).toBe('offload=gpu');
});

test('renamed runtimes and weak stubs are known by their contents', () => {
  build(`for pair in acchost:one accdevice:two; do
      cp lib\${pair%:*}.so lib\${pair#*:}.so
      patchelf --set-soname lib\${pair#*:}.so lib\${pair#*:}.so
    done
    echo '__attribute__((weak)) int __pgi_uacc_cuda_count(void) { return 0; }' | so libthree.so
    link renamed-broken -lthree -lone -ltwo
    link renamed-healthy -lone -ltwo -lthree`);
  expect(sdk.run('renamed-broken')).toBe('offload=host');
  expect(sdk.finding(RULE, 'renamed-broken').objects.slice(0, 2)).toEqual(
    sdk.paths('libthree.so', 'libtwo.so'),
  );
  expect(sdk.run('renamed-healthy')).toBe('offload=gpu');
  expect(sdk.findings('renamed-healthy')).toEqual([]);
});

describe('where the SDK is absent', () => {
  beforeAll(() => {
    build(`mkdir away; cp default nvc-first away
      region solve | so away/libsolver.so -L. -lacchost -laccdevice -lnvc
      calls main solve | exe away/deep -L. -Laway -lsolver -lnvc "$BESIDE"
      calls main solve | exe away/deep-healthy -Laway -lsolver "$BESIDE"
      link away/host-only -lnvc -lacchost`);
  });
  const withSdk = { libraryPath: ['./'] };

  test.each([
    ['nvc-first', 'worked'],
    ['deep', 'impossible'],
  ])('the order of the needs of %s shows it, as likely', (name, outcome) => {
    expect(sdk.run(`away/${name}`, withSdk)).toMatch(/=host$/);
    expect(ofRule(`away/${name}`)).toMatchObject([
      {
        severity: 'error',
        certainty: 'likely',
        message: expect.stringContaining('libnvc.so will load before libacchost.so'),
        commands: ['-Wl,--no-as-needed -lacchost -laccdevice'],
        trial: { outcome },
      },
    ]);
  });

  test.each(['default', 'deep-healthy'])(
    '%s, which would run on the GPU, is not blamed',
    (name) => {
      expect(sdk.run(`away/${name}`, withSdk)).toMatch(/=gpu$/);
      expect(ofRule(`away/${name}`)).toEqual([]);
    },
  );

  test('nor is a build with no device half', () => expect(ofRule('away/host-only')).toEqual([]));
});

describe('stays quiet on', () => {
  test("the compiler's own order", () => {
    expect(sdk.run('default')).toBe('offload=gpu');
    expect(sdk.findings('default')).toEqual([]);
  });

  test('a host-only build', () => {
    build('link host-only -lnvc -lacchost');
    expect(sdk.run('host-only')).toBe('offload=host');
    expect(sdk.findings('host-only')).toEqual([]);
  });

  test('a profiler that passes calls on', () => {
    build(`so libprofiler.so <<'END'
#include <dlfcn.h>
int __pgi_uacc_enter(void) { return ((int (*)(void))dlsym((void *)-1, "__pgi_uacc_enter"))(); }
END`);
    const environment = { preload: ['./libprofiler.so'] };
    expect(sdk.run('default', environment)).toBe('offload=gpu');
    expect(sdk.findings('default', environment)).toEqual([]);
  });

  test('unrelated acc_ names, even in files named like the SDK', () => {
    build(`defs first acc_total acc_add | so other/libnvc.so
      defs second acc_total acc_add | so other/libaccdevice.so
      calls main acc_total | exe other/app other/libnvc.so other/libaccdevice.so "$BESIDE"`);
    expect(sdk.run('other/app')).toBe('acc_total=first');
    expect(ofRule('other/app')).toEqual([]);
  });
});
