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

  test('unknown text is not recognised, and input that never ends is refused', () => {
    const { stdout, status } = linkscope(['explain', 'Segmentation fault (core dumped)']);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Not recognised.*\n.*crash/)]);
    expect(linkscope(['explain', '/dev/zero']).stderr).toContain(
      '/dev/zero: larger than the limit',
    );
  });
});
