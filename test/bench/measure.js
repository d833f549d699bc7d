import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const LINKSCOPE = join(import.meta.dirname, '../../resources/launcher/linkscope');

/** Holds all that a run makes, and is removed at its end. */
export const WORK = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'linkscope-bench-')));
process.on('exit', () => fs.rmSync(WORK, { recursive: true, force: true }));

/** Another build's launcher. With it, each run of linkscope is made with that build too. */
export const OTHER_BUILD = process.env.BENCH_PEER;
/** Two builds differ by less than the noise of a few rounds. */
const MORE_ROUNDS = 3;
let launcher = LINKSCOPE;

/** One run, with its output thrown away: wall and CPU seconds, and peak resident megabytes. */
export function measure(command, { env, statuses = [0] } = {}) {
  const report = join(WORK, 'time.txt');
  const words = command.map((word) => (word === LINKSCOPE ? launcher : word));
  const start = performance.now();
  const run = spawnSync('/usr/bin/time', ['-o', report, '-f', '%U %S %M', ...words], {
    env: { ...process.env, XDG_CACHE_HOME: join(WORK, 'cache'), ...env },
    stdio: 'ignore',
  });
  const seconds = (performance.now() - start) / 1000;
  if (!statuses.includes(run.status)) {
    throw new Error(`${words.slice(0, 4).join(' ')} failed: ${run.error ?? run.status}`);
  }
  const lastLine = fs.readFileSync(report, 'utf8').trim().split('\n').at(-1);
  const [user, system, kilobytes] = lastLine.split(' ').map(Number);
  return {
    seconds,
    cpu: user + system,
    megabytes: kilobytes / 1024,
    isOurs: command.includes(LINKSCOPE),
  };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function summary(runs) {
  const all = (field) => runs.map((run) => run[field]);
  const megabytes = Math.max(...all('megabytes'));
  return { seconds: median(all('seconds')), cpu: median(all('cpu')), megabytes };
}

function withOtherBuild(run) {
  launcher = OTHER_BUILD;
  try {
    return run();
  } finally {
    launcher = LINKSCOPE;
  }
}

/** Takes turns between the contenders, so that a busy moment hits them alike. */
export function inTurns(rounds, ...contenders) {
  const runs = contenders.map(() => ({ own: [], other: [] }));
  for (let round = 0; round < rounds * (OTHER_BUILD ? MORE_ROUNDS : 1); round++) {
    contenders.forEach((run, at) => runs[at].own.push(run()));
    contenders.forEach((run, at) => {
      if (OTHER_BUILD && runs[at].own[0].isOurs) runs[at].other.push(withOtherBuild(run));
    });
  }
  return runs.map(({ own, other }) => ({
    ...summary(own),
    otherBuild: other.length > 0 ? summary(other) : null,
  }));
}

const figures = ({ seconds, cpu, megabytes }) =>
  `${seconds.toFixed(2)} s (CPU ${cpu.toFixed(2)} s), ${megabytes.toFixed(0)} MB`;

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export const verdict = (isMet) => (isMet ? 'met' : 'MISSED');

export function printRatio({
  work,
  ours,
  peerName,
  peer,
  most = Infinity,
  mostMegabytes = Infinity,
}) {
  const ratio = ours.seconds / peer.seconds;
  const bounds = [most < Infinity && `${most}x`, mostMegabytes < Infinity && `${mostMegabytes} MB`];
  const bound = bounds.filter(Boolean).join(', ');
  const isMet = ratio <= most && ours.megabytes <= mostMegabytes;
  const peerCell = `${peerName}: ${figures(peer)}`;
  printRow(work, figures(ours), peerCell, `${ratio.toFixed(2)}x`, `${bound}: ${verdict(isMet)}`);
  if (!ours.otherBuild) return;
  const toOther = `${(ours.seconds / ours.otherBuild.seconds).toFixed(2)}x`;
  printRow('Against the other build', '', figures(ours.otherBuild), toOther, '');
}
