import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { beforeAll, describe, expect, test } from 'vitest';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { takeSnapshot } from '../../src-main/snapshot/take.ts';
import { SITE, SOLVER_VENV } from '../support/installs.js';
import { startProgram } from '../support/running.js';
import {
  CLI,
  REPOSITORY,
  build,
  isolatedEnv,
  linkscope,
  linkscopeJson,
  output,
  scratch,
} from '../support/workbench.js';

const SECRET = 'a constant that only the binary knows';

let tree, snapshot, questions, answers;
const answer = (args) => {
  const { status, stdout } = linkscope([...args, '--json']);
  // A command to copy names the snapshot or shuts out the shell, and is otherwise the same.
  const plain = stdout.replaceAll(` --snapshot ${snapshot}`, '').replaceAll(' --as-linked', '');
  return { status, ...JSON.parse(plain.replaceAll('"from":"snapshot"', '"from":"option"')) };
};

function contentsOf(path) {
  const db = new Sqlite(path, { readonly: true });
  const extents = db.prepare('SELECT deflated FROM snapshot_extents').pluck().all();
  db.close();
  return Buffer.concat([fs.readFileSync(path), ...extents.map((bytes) => inflateRawSync(bytes))]);
}

beforeAll(() => {
  tree = build(`cp -r '${REPOSITORY}/resources/example' src; sh src/build.sh`);
  build(
    `defs "${SECRET}" pick | so own/libpick.so; defs module pick | so module/libpick.so
    calls main pick | exe own/app own/libpick.so "$BESIDE"; echo "${SECRET}" > notes.txt`,
    tree,
  );
  snapshot = join(scratch(), 'tree.snapshot');
  const saved = join(scratch(), 'env');
  fs.writeFileSync(saved, `API_TOKEN=${SECRET}\nLD_LIBRARY_PATH=${tree}/module\n`);
  linkscopeJson(['snapshot', tree, '-o', snapshot, '--env', saved]);

  const [acc, singleton] = [
    `${tree}/openacc/broken/saxpy-broken`,
    `${tree}/singleton/broken/shapes-broken`,
  ];
  questions = [
    ['resolve', `${tree}/own/app`],
    ['resolve', `${tree}/own/app`, '--library-path', ''],
    ['resolve', acc, '--link-order', 'libacchost.so,libaccdevice.so'],
    ['resolve', acc, '--dlopen', `${tree}/own/libpick.so,global`],
    ['trace', acc, 'acc_get_num_devices'],
    ['check', singleton],
    ['check', tree, '--gpu', 'sm_80'],
    ['diff', singleton, `${tree}/singleton/fixed/shapes-fixed`],
  ];
  answers = questions.map((question) => answer([...question, '--env', saved]));
  questions.push(['devices', tree, '--kernels']);
  answers.push(answer(questions.at(-1)));
  fs.rmSync(tree, { recursive: true });
});

test('it answers identically after its tree is deleted, what-if included', () => {
  const rules = new Set(answers[6].findings.map(({ rule }) => rule));
  expect([...rules].sort()).toEqual(['acc-runtime-shadowed', 'no-device-image', 'split-singleton']);
  expect(answers[0].objects[1].path).toBe(`${tree}/module/libpick.so`);
  expect(questions.map((question) => answer([...question, '--snapshot', snapshot]))).toEqual(
    answers,
  );
});

test('it can be searched, also with the sqlite3 shell', () => {
  const definers = [`${tree}/module/libpick.so`, `${tree}/own/libpick.so`];
  const { matches } = linkscopeJson(['search', 'pick', '--snapshot', snapshot]);
  const defined = matches.filter((match) => match.symbol === 'pick' && match.defined);
  expect([...new Set(defined.map(({ path }) => path))].sort()).toEqual(definers);
  const query = "SELECT DISTINCT path FROM symbols WHERE name = 'pick' AND defined ORDER BY path";
  expect(output('sqlite3', snapshot, query)).toBe(`${definers.join('\n')}\n`);
});

test('it holds no code, no data and no other variable', () => {
  const everything = contentsOf(snapshot);
  const libc = fs.realpathSync('/lib/x86_64-linux-gnu/libc.so.6');
  const text = parseInt(/ \.text +\w+ +\w+ (\w+)/.exec(output('readelf', '-WS', libc))[1], 16);
  expect(everything.includes('__libc_start_main')).toBe(true);
  expect(everything.includes(fs.readFileSync(libc).subarray(text, text + 32))).toBe(false);
  expect(everything.includes(SECRET)).toBe(false);
  expect(everything.includes('.entry')).toBe(false);
});

test('what was never captured is not in this snapshot, and is not missing', () => {
  const flags = ['--snapshot', snapshot, '--dlopen', 'libresolv.so.2', '--dlopen', 'libnowhere.so'];
  const { missing, notCaptured } = linkscopeJson(['resolve', `${tree}/own/app`, ...flags]);
  expect(notCaptured.map(({ name }) => name)).toEqual(['libresolv.so.2']);
  expect(missing.map(({ name }) => name)).toEqual(['libnowhere.so']);
  const report = linkscopeJson(['check', `${tree}/own/app`, ...flags.slice(0, 4)]);
  expect(report.findings).toMatchObject([{ severity: 'note', unsettledBy: report.unseen }]);
  expect(report.incomplete.join()).toContain('libresolv.so.2: not in this snapshot');
  const app = `${tree}/own/app`;
  expect(linkscope(['resolve', app, ...flags]).stdout).toMatch(
    /libresolv.so.2 cannot be predicted[^]*libnowhere.so fails/,
  );
  expect(linkscopeJson(['diff', app, app, ...flags]).unknown).toEqual(report.incomplete);
  expect(linkscope(['check', app, ...flags, '--link-order', 'libresolv.so.2']).stderr).toBe(
    'linkscope: --link-order libresolv.so.2: not in this snapshot\n',
  );
  expect(linkscope(['check', '/usr', '--snapshot', snapshot]).status).toBe(2);
  expect(linkscope(['resolve', '/usr/bin/gdb', '--snapshot', snapshot])).toMatchObject({
    status: 2,
    stderr: 'linkscope: /usr/bin/gdb: not in this snapshot\n',
  });
});

describe('of a broken conda prefix, typed as a relative symlink', () => {
  let dir, kept, live;
  const findingsOf = (...args) => {
    const { findings, incomplete } = linkscopeJson(['check', ...args], { cwd: scratch() });
    return { incomplete, findings: findings.map(({ severity, message }) => [severity, message]) };
  };

  beforeAll(() => {
    dir = build(`${SOLVER_VENV}
      S=env/$SITE; rm env/pyvenv.cfg; mkdir env/conda-meta; ln -s env current
      echo '{"name": "solver", "version": "1", "url": "https://${SECRET}@channel.invalid",
        "files": ["lib/libgone.so.1"]}' > env/conda-meta/solver-1.json
      echo 'KEY = "${SECRET}"' >> $S/solver/__init__.py
      echo 'import os; os.environ["KEY"] = "${SECRET}"' > $S/settings.pth
      : > env/lib/libempty.so.1
      extension project/edited/_fast gpucommInit elsewhere/libgpucomm.so.2
      echo 'from . import _fast' > project/edited/__init__.py; echo "$PWD/project" > $S/edited.pth`);
    kept = join(scratch(), 'env.snapshot');
    live = [`${dir}/env`, `${dir}/env/${SITE}/solver`].map((path) => findingsOf(path));
    linkscope(['snapshot', 'current', '-o', kept], { cwd: dir });
    fs.rmSync(dir, { recursive: true });
  });

  test('it gives the live findings, under each name and for a part', () => {
    const errors = live[0].findings.filter(([severity]) => severity === 'error');
    for (const name of ['libgone.so.1', 'libempty.so.1', 'import edited']) {
      expect(errors.join()).toContain(name);
    }
    for (const path of ['current', `${dir}/current`, `${dir}/env`]) {
      expect(findingsOf(path, '--snapshot', kept)).toEqual(live[0]);
    }
    expect(findingsOf(`${dir}/env/${SITE}/solver`, '--snapshot', kept)).toEqual(live[1]);
  });

  test('it holds no source text, and no address from a record', () => {
    expect(contentsOf(kept).includes('libgone.so.1')).toBe(true);
    expect(contentsOf(kept).includes(SECRET)).toBe(false);
  });
});

test('one is not taken of a wrapper script', () => {
  const folder = build(`printf '#!/bin/sh\\n' > wrapper`);
  const { status, stderr } = linkscope(['snapshot', 'wrapper', '-o', 'out'], { cwd: folder });
  expect([status, fs.readdirSync(folder)]).toEqual([2, ['wrapper']]);
  expect(stderr).toContain('is a script');
});

test('it is never overwritten, by a snapshot or by a scan', () => {
  const before = fs.readFileSync(snapshot);
  const folder = build('defs any name | so lib.so');
  expect(linkscope(['snapshot', folder, '-o', snapshot]).stderr).toContain('already exists');
  expect(linkscope(['scan', folder, '--db', snapshot]).status).toBe(2);
  expect(linkscope(['snapshot', folder, '-o', join(folder, 'inside')]).stderr).toContain(
    'lies inside',
  );
  expect(fs.readFileSync(snapshot).equals(before)).toBe(true);
  expect(fs.readdirSync(folder)).toEqual(['lib.so']);
});

describe('a snapshot is untrusted, and is left untouched when refused', () => {
  const ENDLESS =
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS path, i AS json FROM n';
  test.each([
    ['PRAGMA user_version = 99', 'made by a newer linkscope (format 99'],
    ['PRAGMA application_id = 0', 'not a linkscope snapshot'],
    [`DROP TABLE snapshot_entries; CREATE VIEW snapshot_entries AS ${ENDLESS}`, 'damaged'],
    [`UPDATE snapshot_setting SET json = '{"roots": 5}'`, 'damaged'],
    [`UPDATE snapshot_entries SET json = 'nonsense'`, 'damaged'],
    [`UPDATE snapshot_extents SET deflated = x'ffff'`, 'damaged'],
    [`UPDATE snapshot_facts SET json = '{"value": 7}' WHERE id = 'glibc-build'`, 'damaged'],
  ])('%s', (sql, cause) => {
    const copy = join(scratch(), 'copy');
    fs.copyFileSync(snapshot, copy);
    new Sqlite(copy).exec(sql).close();
    const before = fs.readFileSync(copy);
    const { status, stderr } = linkscope(['check', `${tree}/own/app`, '--snapshot', copy]);
    expect([status, stderr.split('\n').length]).toEqual([2, 2]);
    expect(stderr).toContain(`${copy}: `);
    expect(stderr).toContain(cause);
    expect(fs.readFileSync(copy).equals(before)).toBe(true);
  });
});

test('Ctrl-C leaves neither a snapshot nor a temporary folder', async () => {
  const [temporary, place] = [scratch(), scratch()];
  const args = [CLI, 'snapshot', '/bin/ls', '-o', join(place, 'ls.snapshot')];
  const watcher = fs.watch(temporary);
  const running = startProgram(process.execPath, args, {
    env: { ...isolatedEnv(), TMPDIR: temporary },
  });
  await once(watcher, 'change');
  watcher.close();
  expect(await running.stop('SIGINT')).toEqual({ code: null, signal: 'SIGINT' });
  expect([fs.readdirSync(temporary), fs.readdirSync(place)]).toEqual([[], []]);
});

test('a file that vanishes while the snapshot is taken is stored as unseen', async () => {
  const dir = build(`defs a pick | so lib/libpick.so; mkdir p
    calls main pick | exe p/app lib/libpick.so "$RUNPATH$PWD/lib"; cp p/app p/temporary`);
  const vanishing = [join(dir, 'lib/libpick.so'), join(dir, 'p/temporary')];
  const file = join(scratch(), 'p.snapshot');
  const request = { paths: [join(dir, 'p')], output: file, machine: liveMachine() };
  // By its first pause it has read the files once, and has yet to index and store them.
  const taking = takeSnapshot({ ...request, environment: AS_LINKED, target: NO_TARGET }, {});
  for (const path of vanishing) fs.rmSync(path);
  const placesOf = ({ unseen }) => unseen.map(({ what }) => what).sort();
  expect(placesOf(await taking)).toEqual(vanishing);
  const report = answer(['check', join(dir, 'p'), '--snapshot', file]);
  expect([report.status, placesOf(report)]).toEqual([3, vanishing]);
});
