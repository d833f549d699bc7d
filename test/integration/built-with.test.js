import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { builtWith } from '../../src-main/analysis/toolchains/built-with.ts';
import { sdkAt } from '../../src-main/analysis/toolchains/sdk-paths.ts';
import { describeBuild } from '../../src-main/model/toolchain.ts';
import { openSnapshot } from '../../src-main/snapshot/open.ts';
import { binaryAt, binaryOf } from '../support/device-samples.js';
import { NVHPC } from '../support/nvhpc-runtime.js';
import { nvhpcTwin } from '../support/nvhpc-twins.js';
import { build, linkscope, output, scratch } from '../support/workbench.js';

const ARM = '/apps/nvhpc/24.11/Linux_aarch64/24.11';
const PGI = '/opt/pgi/linux86-64-llvm';

// The NVHPC and PGI files are twins: they hold the marks that readelf shows in real ones.
let dir;
beforeAll(() => {
  dir = build(`${NVHPC}
    echo 'int main(void) { return 0; }' > main.c
    gcc main.c -o gcc
    gcc -g -gz -c main.c -fno-ident -o gcc-debug.o
    clang main.c -o clang; strip clang
    echo '__global__ void k(int *p) { *p = 1; }' > k.cu
    nvcc -arch=sm_80 -c k.cu; ar rc libk.a k.o
    objcopy -R .comment gcc unsigned
    echo '__asm__(".ident \\"Intel(R) oneAPI DPC++/C++ Compiler 2025.3.0 (2025.3.0.20251010)\\"");' |
      so intel.so

    for name in nvc acchost pgc accapi; do defs x | so sdk/lib$name.so; done
    defs x | so sdk/libcudart.so.11.0
    marks() { for mark; do imports __pgi_uacc_$mark; done; }
    SDK=/opt/hpc_sdk/Linux_x86_64/24.1
    { marks set_link_cuda set_link_host set_link_acc; producer ' NVFORTRAN 24.1-0'; cat main.c; } |
      exe nvhpc -Lsdk -lacchost -lnvc "$RUNPATH$SDK/compilers/lib:$SDK/cuda/12.3/lib64"
    strip nvhpc -o stripped; cp stripped headless; drop_sections headless
    cp nvhpc repathed; patchelf --set-rpath /sw/Linux_x86_64/25.1/compilers/lib repathed
    cp stripped bundled; patchelf --set-rpath '$ORIGIN' --add-needed libcudart.so.11.0 bundled
    { imports __nv_init_env; cat main.c; } | exe no-acc -Lsdk -lnvc "$RPATH$SDK/compilers/lib"
    { marks set_link_cuda set_link_mp; cat main.c; } | exe openmp -Lsdk -lacchost -lnvc
    { producer ' NVC++ 23.11-0'; echo '__asm__(".ident \\"pgcc init_set_multicore.s\\"");'; cat main.c; } |
      exe static-runtime
    { marks enter launch; producer ' PGCC 19.10-0'; } | gcc -x c -c - -o region.o
    { marks set_link_cuda set_link_multicore; cat main.c; } |
      exe pgi -Lsdk -laccapi -lpgc "$RPATH${PGI}/19.10/lib:${PGI}/2019/cuda/10.1/lib64"
    marks set_link_cuda | compile aarch64-linux-gnu-gcc c arm.so -shared -fPIC \\
      "$RUNPATH${ARM}/comm_libs/12.6/hpcx/lib:${ARM}/compilers/lib"`);
});

const built = (name) => builtWith(binaryAt(dir, name));

describe('real compilers', () => {
  const gcc = () => output('gcc', '-dumpfullversion').trim();

  test('GCC and Clang are named with the release that they print', () => {
    expect(built('gcc')).toMatchObject({ compiler: 'GCC', release: gcc(), accTargets: null });
    expect(built('gcc-debug.o').evidence.release).toMatch(
      `debug information says "GNU C17 ${gcc()}`,
    );
    // Its start-up files are GCC's, and say so.
    expect(describeBuild(built('clang'))).toBe(`Clang ${output('clang', '-dumpversion').trim()}`);
  });

  test.each(['k.o', 'libk.a'])('nvcc, with its host compiler: %s', (name) => {
    const [, cuda] = /release ([\d.]+)/.exec(output('nvcc', '--version'));
    expect(built(name)).toMatchObject({ compiler: 'nvcc', release: cuda, cuda });
    expect(built(name).others.map(({ compiler }) => compiler)).toEqual(['GCC']);
  });
});

test.each([
  ['nvhpc', 'NVHPC 24.1, CUDA 12.3, -acc=gpu,host', 'debug information says "NVFORTRAN 24.1-0"'],
  ['stripped', 'NVHPC 24.1, CUDA 12.3, -acc=gpu,host', 'run path has /opt/hpc_sdk/'],
  ['headless', 'NVHPC 24.1, CUDA 12.3, -acc=gpu,host', 'run path has /opt/hpc_sdk/'],
  ['repathed', 'NVHPC 24.1, -acc=gpu,host', 'debug information'],
  ['bundled', 'NVHPC, CUDA 11, -acc=gpu,host', 'nothing in it names a release'],
  ['no-acc', 'NVHPC 24.1', 'run path'],
  ['openmp', 'NVHPC, -mp=gpu', 'nothing in it names a release'],
  ['static-runtime', 'NVHPC 23.11, -acc=multicore', 'debug information'],
  ['region.o', 'PGI 19.10, -ta=tesla, with GCC', 'PGCC 19.10-0'],
  ['pgi', 'PGI 19.10, CUDA 10.1, -ta=tesla,multicore', 'run path'],
  ['arm.so', 'NVHPC 24.11, CUDA 12.6, -acc=gpu', `${ARM}/compilers/lib`],
  ['intel.so', 'Intel 2025.3.0', '.comment says "Intel(R)'],
])('%s: %s', (name, description, evidence) => {
  expect(describeBuild(built(name)).replace(/(with GCC) \S+/, '$1')).toBe(description);
  expect(built(name).evidence.release).toContain(evidence);
});

test('the -gpu list is that of the link, also in a stripped library', () => {
  const sources = { 'heat.f90': ['step_12_gpu'] };
  const twin = nvhpcTwin({ kind: 'library', sources, compiledFor: [80, 90], linkedFor: [80] });
  expect(builtWith(binaryAt(twin))).toMatchObject({ compiler: 'NVHPC', gpus: ['cc80'] });
  output('strip', twin);
  expect(builtWith(binaryAt(twin)).gpus).toEqual(['cc80']);
});

test('"no -acc" is not "unknown"', () => {
  expect(built('no-acc').accTargets).toEqual([]);
  expect(built('unsigned')).toMatchObject({ compiler: null, release: null, accTargets: null });
  expect(built('unsigned').evidence.compiler).toBe('no compiler has signed it');
});

test('a file that is cut short gives what can still be read, and never throws', () => {
  const bytes = fs.readFileSync(join(dir, 'nvhpc'));
  const releases = new Set();
  for (let size = 0; size < bytes.length; size += 499) {
    releases.add(builtWith(binaryOf(bytes.subarray(0, size))).release);
  }
  expect(releases).toEqual(new Set([null, '24.1']));
});

test('a snapshot gives the same answers', () => {
  const file = join(scratch(), 'built.snapshot');
  const names = ['nvhpc', 'clang', 'k.o', 'libk.a', 'region.o', 'static-runtime'];
  expect(linkscope(['snapshot', dir, '-o', file]).status).toBe(0);
  const { machine, index } = openSnapshot(file);
  expect(names.map((name) => builtWith(machine.open(join(dir, name))))).toEqual(names.map(built));
  index.close();
});

test.each([
  ['/opt/nvidia/hpc_sdk/Linux_ppc64le/21.9/cuda/11.4/lib64', 'NVHPC 21.9 ppc64le 11.4'],
  ['/sw/nvhpc-24.7/compilers/lib/libnvc.so', 'NVHPC 24.7  '],
  ['/opt/pgi/linuxpower/18.10/lib', 'PGI 18.10 ppc64le '],
  ['/opt/nvidia/hpc_sdk/Linux_x86_64/2024/compilers/lib', null],
  ['/opt/intel/2021.10/compilers/lib', null],
])('%s lies in %s', (path, expected) => {
  const sdk = sdkAt(path);
  expect(sdk && [sdk.product, sdk.release, sdk.processor, sdk.cuda].join(' ')).toBe(expected);
});
