// A cluster's file system, where each call about a file's name or attributes is a round trip.
// strace counts those calls, and stands in for the network by delaying each.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { stack } from '../field/stacks.js';
import { LINKSCOPE, OTHER_BUILD, WORK, measure, printRatio, printRow, verdict } from './measure.js';

const METADATA_CALLS = '%file,fstat,getdents64';

/** Runs a command with each of those calls delayed. `serial` counts those that its main thread waits for. */
function traced(command, microseconds) {
  const log = join(WORK, 'calls.txt');
  const delay = microseconds ? ['-e', `inject=${METADATA_CALLS}:delay_exit=${microseconds}`] : [];
  const trace = ['strace', '-f', '--seccomp-bpf', '-qq', '-e', 'signal=none', '-o', log];
  const run = measure([...trace, '-e', `trace=${METADATA_CALLS}`, ...delay, ...command], {
    statuses: [0, 1],
  });
  const threads = fs.readFileSync(log, 'utf8').match(/^\d+(?= +\w+\()/gm);
  const serial = threads.filter((thread) => thread === threads[0]).length;
  return { ...run, calls: threads.length, serial };
}

export function cluster() {
  const prefix = stack('sci');
  const files = execFileSync('find', [`${prefix}/`, '!', '-type', 'd', '-printf', '.']).length;
  const check = (launcher) => [process.execPath, launcher, 'check', prefix];
  const [local, ours] = [0, 1000].map((delay) => traced(check(LINKSCOPE), delay));
  const ratio = `${(local.calls / files).toFixed(2)}x`;
  const bound = `1x: ${verdict(local.calls < files)}`;
  printRow(
    'Metadata calls of a check of that environment',
    `${local.calls}, ${local.serial} of them one after another`,
    `${files} files`,
    ratio,
    bound,
  );
  const work = 'That check with 1 ms added to each call';
  printRatio({ work, ours, peerName: 'with none added', peer: local });
  if (!OTHER_BUILD) return;
  const peer = traced(check(OTHER_BUILD), 1000);
  printRatio({ work, ours, peerName: `the other build, in ${peer.calls} calls`, peer, most: 1 });
}
