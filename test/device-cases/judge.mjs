// Compares `linkscope check` with what each case really did on the GPU. See README.md.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const { values: cli } = parseArgs({
  options: { tool: { type: 'string' }, built: { type: 'string' }, results: { type: 'string' } },
});
if (!cli.tool || !cli.built) {
  console.error(
    "usage: node judge.mjs --tool 'CMD' --built OUTDIR [--results launch-results.json]",
  );
  process.exit(2);
}
const { gpu, driver, cases } = JSON.parse(
  fs.readFileSync(cli.results ?? new URL('launch-results.json', import.meta.url), 'utf8'),
);
const built = fs.realpathSync(resolve(cli.built));

/** Why the tool's answer is wrong, or null. */
function fault({ program, launches, culprit, error }) {
  const args = ['check', join(built, program), '--gpu', gpu, '--driver', driver, '--json'];
  const run = spawnSync('sh', ['-c', `${cli.tool} "$@"`, 'sh', ...args], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: 120_000,
  });
  let alarms;
  try {
    alarms = JSON.parse(run.stdout).findings.filter((f) => f.severity !== 'note');
  } catch {
    return `no JSON with findings (exit ${run.status}) ${run.stderr?.slice(0, 300)}`;
  }
  if (launches)
    return alarms.length ? `launches, but: ${alarms[0].rule}: ${alarms[0].message}` : null;
  const blamed = alarms.some((f) => f.fix && f.objects.includes(join(built, culprit)));
  return blamed
    ? null
    : `fails with ${error.name}, but no error or warning with a fix names ${culprit}`;
}

const faults = cases.map((c) => [c.name, fault(c)]);
for (const [name, why] of faults) console.log(why ? `FAIL ${name}: ${why}` : `ok   ${name}`);
const failed = faults.filter(([, why]) => why).length;
console.log(`${cases.length - failed} passed, ${failed} failed`);
process.exitCode = failed ? 1 : 0;
