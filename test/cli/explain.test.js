import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { build, linkscope, linkscopeJson, scratch } from '../support/workbench.js';

const PYTHON = '/usr/bin/python3';
let dir;

beforeAll(() => {
  dir = build(`
    defs new solve tune | so lib/libsolve.so
    calls main solve tune | exe app lib/libsolve.so $RUNPATH'$ORIGIN/lib'
    defs old solve | so old/libsolve.so
    defs gone gone | so libgone.so.1
    echo 'int main(void) { return 0; }' | exe lonely libgone.so.1
    relay PyInit__core gone | so site-packages/solver/_core.abi3.so libgone.so.1
    rm libgone.so.1
    echo 'from . import _core' > site-packages/solver/__init__.py
    relay entry absent | so plugin.so
    host host < /dev/null
    { echo header; cat app; } > field.dat
    echo failed | gzip > job.log.gz
    echo 2.0 > debian-binary; ar rc tool.deb debian-binary
    cp app core; printf '\\004' | dd of=core bs=1 seek=16 conv=notrunc status=none

    site=venv/lib/python3.11/site-packages
    mkdir -p venv/bin $site/flow-1.0.dist-info $site/nvidia_cudnn_cu12-8.9.dist-info
    touch venv/pyvenv.cfg; cp host venv/bin/python
    defs gone gone | so libcudart.so.99
    relay entry gone | so $site/flow/libprovider.so libcudart.so.99
    rm libcudart.so.99
    defs ok PyInit__core | so $site/flow/_core.abi3.so
    touch $site/flow/__init__.py
    printf 'flow/libprovider.so,,\\nflow/_core.abi3.so,,\\n' > $site/flow-1.0.dist-info/RECORD
    echo 'Requires-Dist: nvidia-cuda-runtime; extra == "gpu"' > $site/flow-1.0.dist-info/METADATA
    defs ok cudnnGetVersion | so $site/nvidia/cudnn/lib/libcudnn.so.8
    echo nvidia/cudnn/lib/libcudnn.so.8,, > $site/nvidia_cudnn_cu12-8.9.dist-info/RECORD
    touch $site/nvidia_cudnn_cu12-8.9.dist-info/METADATA

    echo 'int step(void) { return 1; }' | so libone.so
    echo 'int step(void) { return 2; } int run(void) { return step(); }' | so libtwo.so
    echo 'int run(void); int main(void) { return run(); }' | exe twice libone.so libtwo.so "$BESIDE"
  `);
});

const stderrOf = ([program, ...args], env = {}) =>
  spawnSync(program, args, { cwd: dir, env, encoding: 'utf8' }).stderr;

function explain(input, ...args) {
  const { status, stdout } = linkscope(['explain', '-', '--json', ...args], { cwd: dir, input });
  return { status, ...JSON.parse(stdout) };
}

const rules = (all) => all.map(({ rule }) => rule);

describe('with the files', () => {
  test('a job log leads to the finding under the job’s environment, and to none without it', () => {
    const message = stderrOf(['./app'], { LD_LIBRARY_PATH: `${dir}/old` });
    const log = `Loading modules\n 0: ${message} 1: ${message}srun: error: task 0: Exited with exit code 127\n`;
    const found = explain(log, '--in', 'app', '--library-path', 'old');
    expect(found).toMatchObject({
      status: 1,
      matches: [{ rule: 'unresolved-symbol', symbols: ['tune'], count: 2, lines: [{ number: 2 }] }],
      findings: [{ rule: 'unresolved-symbol', symbols: ['tune'], trial: { outcome: 'worked' } }],
    });
    const healthy = explain(log, '--in', 'app');
    expect([healthy.status, healthy.findings]).toEqual([0, []]);
    expect(healthy.conclusion.join(' ')).toMatch(
      /do not show that failure.*environment of the job/,
    );
  });

  test('a job script gives the environment that the message came from', () => {
    const script = join(dir, 'job.sh');
    fs.writeFileSync(script, `#!/bin/bash\nexport LD_LIBRARY_PATH=${dir}/old\n${dir}/app\n`);
    const { findings } = explain(stderrOf(['/bin/bash', script]), '--in', script);
    expect(findings).toMatchObject([{ symbols: ['tune'], line: 3 }]);
  });

  test('an error about another library is not passed off as the cause', () => {
    const text = 'libother.so.2: cannot open shared object file: No such file or directory';
    const { findings, otherFindings } = explain(text, '--in', 'lonely');
    expect([findings, rules(otherFindings)]).toEqual([[], ['missing-library']]);
  });

  test('a plug-in that the message names is opened in the program', () => {
    const { findings } = explain(stderrOf(['./host', `${dir}/plugin.so`]), '--in', 'host');
    expect(findings).toMatchObject([{ symbols: ['absent'], objects: [`${dir}/plugin.so`] }]);
  });

  test.each([['.'], [PYTHON]])('a Python traceback leads to the extension, in %s', (place) => {
    const traceback = stderrOf([PYTHON, '-Bc', 'import solver'], {
      PYTHONPATH: `${dir}/site-packages`,
    });
    const { matches, findings } = explain(traceback.replace(/^/gm, '[rank3]: '), '--in', place);
    expect(matches).toMatchObject([{ rule: 'missing-library', libraries: ['libgone.so.1'] }]);
    expect(findings.map(({ objects }) => objects[0])).toEqual([
      `${dir}/site-packages/solver/_core.abi3.so`,
    ]);
  });

  test('a recording stands for the program, also where it went on after the failure', () => {
    const recording = join(scratch(), 'run.rec');
    const code = 'try: import solver\nexcept ImportError as error: print(error)';
    const env = { PYTHONPATH: `${dir}/site-packages` };
    const { stdout } = linkscope(['record', '-o', recording, '--', PYTHON, '-Bc', code], { env });
    expect(rules(explain(stdout, '--in', recording).findings)).toEqual(['missing-library']);
  });

  test('the same symbol, undefined in another library, is not the cause', () => {
    const text = 'ImportError: libelse.so: undefined symbol: absent';
    const { findings } = explain(text, '--in', 'host', '--dlopen', './plugin.so');
    expect(findings).toEqual([]);
  });

  test('a message makes an error of the note that it proves, and leads to the extra', () => {
    const provider = `${dir}/venv/lib/python3.11/site-packages/flow/libprovider.so`;
    expect(linkscope(['check', 'venv'], { cwd: dir }).stdout).toMatch(/^No errors or warnings/m);
    const { status, findings } = explain(stderrOf(['./host', provider]), '--in', 'venv');
    expect([status, findings]).toMatchObject([
      1,
      [
        {
          severity: 'error',
          promotedFrom: 'note',
          commands: [expect.stringContaining('flow[gpu]==1.0')],
        },
      ],
    ]);
  });

  test('a dlopen that only the message tells of leads to the wheel that has the library', () => {
    const text = `dlerror: ${stderrOf(['./host', 'libcudnn.so.8'])}`;
    const [{ rule, tryFix }] = explain(text, '--in', 'venv/bin/python').findings;
    expect(rule).toBe('dlopen-failed');
    const cured = stderrOf(['./host', 'libcudnn.so.8'], { LD_LIBRARY_PATH: tryFix.libraryPath[0] });
    expect(cured).not.toContain('cannot open');
  });

  test('such a dlopen of a library that no wheel here has leads to the extra', () => {
    const venv = build(`${PYTHON} -m venv --without-pip .
      cp -r ${dir}/venv/lib/python3.11/site-packages/flow* lib/python3*/site-packages
      rm lib/python3*/site-packages/flow/libprovider.so; sed -i /provider/d lib/python3*/site-packages/flow-*/RECORD`);
    const text = `dlerror: ${stderrOf(['./host', 'libcudart.so.99'])}`;
    expect(explain(text, '--in', venv).findings).toMatchObject([
      { rule: 'dlopen-failed', commands: [expect.stringContaining('flow[gpu]==1.0')] },
    ]);
  });

  test("a recording of a venv's Python that opens no file of the venv still knows its wheels", () => {
    const venv = build(`${PYTHON} -m venv --without-pip .
      cp -r ${dir}/venv/lib/python3.11/site-packages/nvidia* lib/python3*/site-packages`);
    const recording = join(venv, 'run.rec');
    const code = 'import ctypes\ntry: ctypes.CDLL("libcudnn.so.8")\nexcept OSError: pass';
    const env = { PATH: `${venv}/bin:${process.env.PATH}` };
    linkscope(['record', '-o', recording, '--', 'python', '-Bc', code], { env });
    const [{ cause }] = explain('Why is it on the CPU?', '--in', recording).suspects;
    expect(cause.copies).toEqual([expect.stringContaining(`${venv}/lib/`)]);
  });

  test('a module that is not found leads only to its own file for another Python', () => {
    const venv = build(`${PYTHON} -m venv --without-pip .; cd lib/python3*/site-packages
      defs ok PyInit__core | so pkg/_core.cpython-38-x86_64-linux-gnu.so; touch pkg/__init__.py`);
    const failure = (name) => stderrOf([`${venv}/bin/python`, '-Bc', `import ${name}`]);
    const found = (name) => rules(explain(failure(name), '--in', venv).findings);
    expect([found('pkg._core'), found('scipy')]).toEqual([['python-mismatch'], []]);
  });

  test('a variable that the ticket names is looked for in the files', () => {
    const plugins = build(`for name in a b; do echo 'int g_conf;' | so $name.so; done`);
    const { conclusion } = explain("Each has a private copy of 'g_conf'.", '--in', plugins);
    expect(conclusion.join(' ')).toContain('g_conf, and a.so and b.so each define');
  });

  test('a symptom gets suspects, and never a cause', () => {
    const { status, findings, suspects, conclusion } = explain(
      'It gives wrong results',
      '--in',
      'twice',
    );
    expect([status, findings, rules(suspects)]).toEqual([0, [], ['interposed-symbol']]);
    expect(conclusion.join(' ')).toContain('only a suspect');
    const onCpu = explain('It only runs on the CPU', '--in', 'twice');
    expect(onCpu.suspects).toEqual([]);
    expect(onCpu.conclusion.join(' ')).toContain('none holds GPU code');
  });
});

describe('without them', () => {
  test('the text may be words or a file, and gets the rule and its meaning', () => {
    const message = stderrOf(['./lonely']).trim();
    const { stdout, status } = linkscope(['explain', ...message.split(' ')]);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/leads to missing-library\n {4}\w.*\n\n.*--in/),
    ]);
    const file = join(scratch(), 'slurm-1.out');
    fs.writeFileSync(file, message);
    expect(rules(linkscopeJson(['explain', file]).matches)).toEqual(['missing-library']);
  });

  test('a message is known after a progress bar, and with the spaces of a web form', () => {
    const log = `10%\r20%\r${stderrOf(['./lonely']).replaceAll(' ', '\u00a0')}`;
    expect(explain(log).matches).toMatchObject([{ libraries: ['libgone.so.1'] }]);
  });

  test('unknown text is not recognised, and a crash is called no more than a symptom', () => {
    const { stdout, status } = linkscope(['explain', 'The queue is slow today']);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Not recognised/)]);
    expect(linkscope(['explain', '/dev/null']).stdout).toMatch(/^The text is empty/);
    const crash = explain('Segmentation fault (core dumped)');
    expect(crash).toMatchObject({ matches: [], symptoms: [{ kind: 'crash' }] });
  });

  test.each([
    ['job.log.gz', 'gzip'],
    ['tool.deb', 'Debian package'],
    ['core', 'core dump'],
    ['field.dat', 'binary data'],
    ['app', 'ELF program'],
    ['/dev/zero', 'binary data'],
    ['slurm-4711.out', 'no such file'],
  ])('%s is refused as what it is', (file, what) => {
    const { status, stderr } = linkscope(['explain', file], { cwd: dir });
    expect([status, stderr]).toEqual([2, expect.stringMatching(`${file}: .*${what}`)]);
  });
});
