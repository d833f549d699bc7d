import { resolve } from 'node:path';
import { distinct } from '../../../base/collections.ts';
import { InputError } from '../../../base/errors.ts';
import { byteSize, counted } from '../../../base/text.ts';
import { takeSnapshot } from '../../../snapshot/take.ts';
import type { ProcessOptions } from '../../options.ts';
import { printAnswer } from '../../output.ts';
import { progressBar } from '../../progress.ts';
import { openSession, requireTyped, specOf, type CommandSession } from '../../session.ts';

function subjectOf(given: CommandSession, typed: string[]) {
  const { session, environment, target } = given;
  const paths = typed.map((path) => requireTyped(session.machine, path).path);
  const spec = given.source || paths.length === 0 ? specOf(given) : undefined;
  if (!spec?.source) return { paths, machine: session.machine, environment, target };
  const { machine, program, recording } = session.run(spec.source);
  const run = { recording, environment: spec.environment };
  return { paths: distinct([program, ...paths]), machine, environment, target: spec.target, run };
}

/** The shell's name for the current folder may go through a symlink, as /home often does. */
function spellingsOf(typed: string[]): string[] {
  const folder = process.env.PWD ?? '.';
  return [...typed, ...typed.map((path) => resolve(folder, path))];
}

export async function run(paths: string[], options: ProcessOptions & { output: string }) {
  const { output } = options;
  if (options.snapshot !== undefined) {
    throw new InputError(options.snapshot, 'a snapshot is taken of files, not of another snapshot');
  }
  const subject = subjectOf(await openSession(options, { withIndex: false }), paths);
  const bar = await progressBar('Scanning');
  const request = { ...subject, spellings: spellingsOf(paths), output };
  const result = await takeSnapshot(request, { onProgress: bar?.update }).finally(bar?.stop);
  const { files, symbols, bytes, skipped, unseen } = result;
  const isUnseen = (path: string) => unseen.some(({ what }) => what === path);
  printAnswer(result, options.json, {
    json: () => ({ snapshot: output, ...result }),
    text: () => [
      ...skipped.flatMap(({ path, reason }) =>
        isUnseen(path) ? [] : `skipped ${path}: ${reason}`,
      ),
      `${output}: ${counted(symbols, 'symbol')} of ${counted(files, 'file')} in ${byteSize(bytes)}`,
      'It holds paths, the names of symbols, kernels and packages, and the LD_* settings, but no code, data or source text.',
    ],
  });
}
