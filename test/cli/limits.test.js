import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src-main/base/limits.ts';
import { CLI, build, isolatedEnv, output, scratch } from '../support/workbench.js';

/** Under a cap on memory and on processor time, so that a slow or greedy refusal fails. */
function capped(...args) {
  const script = 'ulimit -d 1200000; ulimit -t 20; exec "$@"';
  const command = ['-c', script, 'sh', process.execPath, CLI, ...args];
  return spawnSync('sh', command, { encoding: 'utf8', env: isolatedEnv() });
}

/** A library whose section of that name claims `size` bytes, in a sparse file that has them. */
function claiming(section, size) {
  const path = join(build('defs any name | so libhuge.so'), 'libhuge.so');
  const index = Number(
    new RegExp(`\\[ *(\\d+)\\] ${section} `).exec(output('readelf', '-WS', path))[1],
  );
  const bytes = fs.readFileSync(path);
  bytes.writeBigUInt64LE(BigInt(size), Number(bytes.readBigUInt64LE(40)) + index * 64 + 32);
  fs.writeFileSync(path, bytes);
  fs.truncateSync(path, size + bytes.length);
  return path;
}

function reasonFromScan(path) {
  const run = capped('scan', path, '--db', join(scratch(), 'index'), '--json');
  expect(run.status).toBe(0);
  const { skipped } = JSON.parse(run.stdout);
  expect(skipped.map((file) => file.path)).toEqual([path]);
  return skipped[0].reason;
}

test('too many symbols', () => {
  const path = claiming('.symtab', (LIMITS.symbolsPerTable + 1) * 24);
  expect(reasonFromScan(path)).toContain(`above the limit of ${LIMITS.symbolsPerTable}`);
});

test('a table that is too large', () => {
  const path = claiming('.strtab', 8 * LIMITS.tableBytes);
  expect(reasonFromScan(path)).toContain(`above the limit of ${LIMITS.tableBytes}`);
});

test('names that overlap to make far more text than the file holds', () => {
  const dir = build(`
    { echo "int $(head -c 500000 /dev/zero | tr '\\0' x);"; seq -f 'int v%g;' 20000; } | gcc -x c -c - -o overlap.o`);
  const path = join(dir, 'overlap.o');
  const sections = output('readelf', '-WS', path);
  const offsetOf = (name) =>
    parseInt(new RegExp(` ${name} +\\w+ +\\w+ (\\w+)`).exec(sections)[1], 16);
  const bytes = fs.readFileSync(path);
  const longName = bytes.indexOf('xxxxxxxx') - offsetOf('.strtab');
  for (let index = 2; index < 20000; index++)
    bytes.writeUInt32LE(longName + index, offsetOf('.symtab') + index * 24);
  fs.writeFileSync(path, bytes);
  expect(reasonFromScan(path)).toMatch(/limit/);
});
