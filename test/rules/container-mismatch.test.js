// Each failure of a bind is also met by the real Apptainer, and so is the printed fix.
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Machine, liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { environmentFromVariables } from '../../src-main/model/loader-variables.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { openContainer } from '../../src-main/sources/container/open.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { SMALL_ROOT, apptainerExec, withImageTools } from '../support/images.js';
import { build, linkscopeJson } from '../support/workbench.js';

let dir;
beforeAll(() => {
  dir = build(`${withImageTools()} ${SMALL_ROOT}
    library() { to=$1 code=$2; shift 2; mkdir -p $(dirname $to)
      echo "$code" | gcc -w -xc -shared -fPIC -Wl,-soname,$(basename $to | sed 's/libcuda.so.*/libcuda.so.1/') -o $to - -xnone "$@"; }
    program() { to=$1 code=$2; shift 2; echo "int main() { return $code; }" | gcc -w -xc -o root/bin/$to - -xnone "$@"; }
    MPI='int MPI_Init, MPI_Finalize; int MPI_Comm_size() { return 0; }'
    library root/opt/mpi/libmpi.so.12 "$MPI int MPI_Comm_rank() { return 7; }"
    library good/libmpi.so.12 "$MPI int MPI_Comm_rank() { return 0; }"
    library old/libmpi.so.12 "$MPI"
    echo 'GLIBC_2.99 { global: future; };' >map; library stand-in/libc.so.6 'int future() {}' -nostdlib -Wl,--version-script,map
    library new/libmpi.so.12 "$MPI int MPI_Comm_rank() { return future(); }" -nostdlib stand-in/libc.so.6
    library net/libnet.so.1 'int net() { return 0; }'
    library needy/libmpi.so.12 "$MPI int MPI_Comm_rank() { return net(); }" net/libnet.so.1 -Wl,-rpath,$PWD/net
    mkdir empty
    program app 'MPI_Comm_rank()' root/opt/mpi/libmpi.so.12
    program pinned 'MPI_Comm_rank()' root/opt/mpi/libmpi.so.12 -Wl,--disable-new-dtags,-rpath,/opt/mpi
    for copy in node/usr/lib/libcuda.so.580.95.05 root/opt/stale/libcuda.so.535.54.03 root/opt/compat/libcuda.so.590.44.01 root/opt/stubs/libcuda.so; do
      library $copy 'int cuInit() { return 0; }'; ln -s $(basename $copy) $(dirname $copy)/libcuda.so.1
    done
    library node/usr/lib/libcudart.so.13 ''; mkdir node/etc; /sbin/ldconfig -r node /usr/lib
    library root/opt/mpi/libcudart.so.12 'int cudaFree() { return 0; }'
    program linked 'cuInit()' root/opt/stubs/libcuda.so; program opens 'cudaFree()' root/opt/mpi/libcudart.so.12
    echo 'for d in /host /opt/mpi; do [ -d $d ] && LD_LIBRARY_PATH=\${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$d; done; export LD_LIBRARY_PATH' >root/.singularity.d/env/90-environment.sh
    apptainer -q build a.sif root`);
});

function findingsOf(program, { binds = [], nv = false, host = liveMachine(), given } = {}) {
  const spec = {
    image: join(dir, 'a.sif'),
    binds: binds.map((bind) => join(dir, bind)),
    nv,
    hostFolders: [],
  };
  const { machine, variables, unseen } = openContainer(host, spec, { given });
  expect(unseen).toEqual([]);
  const process = loadProcess(machine, program, {
    ...AS_LINKED,
    ...environmentFromVariables(variables),
  });
  return checkProcess({ process, target: NO_TARGET, catalog: EMPTY_CATALOG }).findings;
}

const status = (program, flags, env) =>
  apptainerExec(['--contain', ...flags, 'a.sif', program], { cwd: dir, env }).status;

test.each(['/etc/apptainer/apptainer.conf', '/etc/apptainer/nvliblist.conf', '/etc/ld.so.cache'])(
  "the host's %s is unseen if it may not be read",
  (path) => {
    const { tree, cwd, cpu } = liveMachine();
    const entry = (each) => {
      if (each === '/etc/apptainer') return { kind: 'directory' };
      return each === path ? { kind: 'denied' } : tree.entry(each);
    };
    const spec = { image: join(dir, 'a.sif'), binds: [], nv: true, hostFolders: [dir] };
    const { unseen } = openContainer(new Machine({ ...tree, entry }, '', cwd, cpu), spec);
    expect(unseen).toMatchObject([{ cause: 'denied', what: path }]);
  },
);

test("a host's MPI that fits is used, and gives no finding", () => {
  expect(status('/bin/app', ['--bind', 'good:/host'])).toBe(0);
  expect(findingsOf('/bin/app', { binds: ['good:/host'] })).toEqual([]);
});

test.each([
  ['new:/host', 'bound-needs-newer'],
  ['old:/host', 'bound-lacks-symbols'],
  ['empty:/opt/mpi', 'bind-hides-libraries'],
])('--bind %s is %s', (bind, kind) => {
  expect([1, 127]).toContain(status('/bin/app', ['--bind', bind]));
  expect(findingsOf('/bin/app', { binds: [bind] })).toMatchObject([
    { severity: 'error', cause: { kind } },
  ]);
});

test("a bound library's own need is bound by the printed flag", () => {
  const [finding, ...others] = findingsOf('/bin/app', { binds: ['needy:/host'] });
  expect([finding.cause.kind, others]).toEqual(['bound-needs-unbound', []]);
  expect(status('/bin/app', ['--bind', 'needy:/host', ...finding.commands[0].split(' ')])).toBe(0);
});

test.each([
  ['/bin/pinned', 'good:/host', 'run-path-defeats-bind'],
  ['/bin/app', 'good:/elsewhere', 'bind-not-searched'],
])("%s with %s keeps the image's MPI, until the printed variable is set", (program, bind, kind) => {
  const [finding, ...others] = findingsOf(program, { binds: [bind] });
  expect([finding.cause.kind, finding.trial.outcome, others]).toEqual([kind, 'worked', []]);
  const [, name, value] = /^export (\w+)=(.*)/.exec(finding.commands[0]);
  expect(status(program, ['--bind', bind])).toBe(7);
  expect(status(program, ['--bind', bind], { [name]: value })).toBe(0);
});

test("a job's `apptainer exec` lines are checked in their containers", () => {
  const lines = [
    '#!/bin/bash',
    'export LD_LIBRARY_PATH=$PWD/old',
    'apptainer exec -B good:/host a.sif app',
    "apptainer exec --bind old:/host a.sif sh -c 'cd /bin; ./app'",
    'APPTAINERENV_LD_LIBRARY_PATH=/none apptainer exec a.sif app',
    'apptainer exec a.sif linked',
    'apptainer exec docker://debian app',
  ];
  fs.writeFileSync(join(dir, 'job.sh'), lines.join('\n'));
  const { findings, unseen } = linkscopeJson(['check', 'job.sh'], { cwd: dir });
  expect(findings.map(({ line, severity, cause }) => [line, severity, cause.kind]).sort()).toEqual([
    [4, 'error', 'bound-lacks-symbols'],
    [5, 'error', 'library-not-found'],
    [6, 'error', 'driver-not-bound'],
  ]);
  expect(unseen.map(({ what }) => what)).toEqual([join(dir, 'job.sh:7')]);
});

test("a job's step fails where the real Apptainer's does, however it is told", () => {
  const exec = 'apptainer -s exec --no-privs';
  const steps = [
    `${exec} --env 'LD_LIBRARY_PATH=/none:$LD_LIBRARY_PATH' a.sif app`,
    `${exec} --no-eval --env 'LD_LIBRARY_PATH=/none:$LD_LIBRARY_PATH' a.sif app x`,
    `APPTAINERENV_LD_LIBRARY_PATH=/opt/mpi SINGULARITYENV_LD_LIBRARY_PATH=/none ${exec} a.sif app`,
    `APPTAINERENV_PREPEND_PATH=/tools ${exec} -B root/bin/app:/tools/tool a.sif tool`,
    `${exec} -eB old:/host a.sif app`,
    `APPTAINER_CONTAIN=1 ${exec} a.sif ${dir}/root/bin/app`,
  ];
  // 7 is what the image's own MPI gives.
  const tried = steps.map(
    (step, at) => `${step} 2>/dev/null; [ $? = 7 ] || echo ${at + 2} >>failed`,
  );
  build(`set +e; ${withImageTools()} ${tried.join('\n')}`, dir);
  const failed = fs.readFileSync(join(dir, 'failed'), 'utf8').trim().split('\n').map(Number);
  expect(failed).toEqual([3, 6, 7]);
  fs.writeFileSync(join(dir, 'told.sh'), ['#!/bin/bash', ...steps, './a.sif'].join('\n'));
  const { findings } = linkscopeJson(['check', 'told.sh'], { cwd: dir });
  const errors = findings.filter(({ severity }) => severity === 'error');
  expect(errors.map(({ line }) => line).sort()).toEqual(failed);
});

test.each([
  ['\ufeffexport LD_LIBRARY_PATH=/host\n', false],
  ['\ufeff# MPI (bound)\nexport LD_LIBRARY_PATH=/host\n', false],
  ['\ufeff#!/bin/sh\nexport LD_LIBRARY_PATH=/host\n', true],
  ['export LD_LIBRARY_PATH=/host\r\n', true],
])("an image's script %j is unseen only if Apptainer misreads it", (text, isRead) => {
  const script = '/.singularity.d/env/91-saved.sh';
  fs.writeFileSync(join(dir, 'saved.sh'), text);
  const binds = [`${dir}/good:/host`, `${dir}/saved.sh:${script}`];
  const spec = { image: join(dir, 'a.sif'), binds, nv: false, hostFolders: [] };
  const { unseen } = openContainer(liveMachine(), spec);
  expect(unseen.map(({ what }) => what)).toEqual(isRead ? [] : [script]);
  const probe = ['--bind', binds.join(), 'a.sif', 'sh', '-c', 'echo "$LD_LIBRARY_PATH"'];
  expect(/^\/host(:\/\.|\n)/.test(apptainerExec(probe, { cwd: dir }).stdout)).toBe(isRead);
});

test('an image is searched with no scan', () => {
  const { matches } = linkscopeJson(['search', 'MPI_Comm_size', '--image', 'a.sif'], { cwd: dir });
  expect([...new Set(matches.map(({ path }) => path))]).toEqual(['/opt/mpi/libmpi.so.12']);
});

describe('--nv, on a stand-in for a GPU node', () => {
  const onNode = (program, folder) =>
    findingsOf(program, {
      nv: true,
      host: liveMachine(join(dir, 'node')),
      given: { LD_LIBRARY_PATH: `/opt/mpi:${folder}` },
    });

  test("gives the host's driver", () => expect(onNode('/bin/linked', '/none')).toEqual([]));

  test.each([
    ['/bin/linked', '/opt/stale', 'error'],
    ['/bin/opens', '/opt/stale', 'error'],
    ['/bin/linked', '/opt/stubs', 'error'],
    ['/bin/opens', '/opt/compat', 'note'],
  ])("%s takes the image's copy in %s", (program, folder, severity) => {
    expect(onNode(program, folder)).toMatchObject([
      { severity, cause: { kind: 'image-driver-wins' } },
    ]);
  });

  test('is asked for if the driver is missing', () => {
    expect(findingsOf('/bin/linked')).toMatchObject([{ cause: { kind: 'driver-not-bound' } }]);
  });
});
