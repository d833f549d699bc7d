import fs from 'node:fs';
import { basename, resolve } from 'node:path';
import { prefixOf } from '../../../analysis/install/prefixes.ts';
import { isExtension } from '../../../analysis/install/python.ts';
import { explain, fromTextAlone } from '../../../app/explain/explain.ts';
import type { ExplainedSubject } from '../../../app/explain/places.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { readLog } from '../../../base/read-log.ts';
import { PYTHON } from '../../../facts/library-names.ts';
import { explanationLines } from '../../../report/text/explanation-text.ts';
import { recognise, type Recognised } from '../../../rules/explain/recognise.ts';
import { isJobScript } from '../../../sources/job/is-job.ts';
import { holdsLinks } from '../../../sources/link/builds/is-build.ts';
import { setExitCode } from '../../exit-code.ts';
import { withProgress } from '../../install.ts';
import { jobQuestion } from '../../job-question.ts';
import { layoutOf, type LayoutOptions } from '../../layout.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines } from '../../output.ts';
import {
  openSession,
  requireTyped,
  specOf,
  withRunNamed,
  type CommandSession,
} from '../../session.ts';

const FILE_NAME = /^\S*(\/|\.[A-Za-z\d]+$)\S*$/;

interface ExplainOptions extends ProcessOptions, LayoutOptions {
  in?: string[];
}

function* readLogs(files: string[]) {
  for (const file of files) yield* readLog(file);
}

/** A word that names a file is a log. A message that was not quoted arrives as many words. */
function textOf(words: string[]): Recognised {
  const text = words.join(' ');
  if (text === '-' || fs.existsSync(text)) return recognise(readLog(text));
  if (words.every((word) => fs.existsSync(word))) return recognise(readLogs(words));
  const recognised = recognise([text]);
  const isMessage = recognised.matches.length + recognised.symptoms.length > 0;
  const isFileName = words.every((word) => FILE_NAME.test(word));
  if (isFileName && (!isMessage || !/\s/.test(text))) {
    const absent = words.find((word) => !fs.existsSync(word)) ?? text;
    throw new InputError(absent, 'no such file, and no message that linkscope knows');
  }
  return recognised;
}

/**
 * An environment's `bin/python` is taken to mean the whole environment, since the failure is in
 * what it imports.
 */
function environmentOfPython({ session: { machine }, environment }: CommandSession, typed: string) {
  if (!PYTHON.test(basename(typed)) || environment.dlopen.length > 0) return undefined;
  const prefix = typed.includes('/') ? prefixOf(machine, resolve(typed)) : null;
  return prefix?.kind === 'venv' || prefix?.kind === 'conda' ? prefix.folder : undefined;
}

function sceneOf(given: CommandSession, typed: string[]): ExplainedSubject | null {
  const { session, environment, target } = given;
  const [first] = typed;
  if (given.source) return { kind: 'process', spec: specOf(given, first) };
  if (first === undefined) return null;
  const paths = typed.map((path) =>
    requireTyped(session.machine, environmentOfPython(given, path) ?? path),
  );
  const [only] = paths.length === 1 ? paths : [];
  if (only?.kind === 'file' && isJobScript(session.machine, only.path)) {
    return { kind: 'job', ...jobQuestion(given, only.path) };
  }
  const isProgram = only?.kind === 'file' && !isExtensionAt(given, only.path);
  if (isProgram && !holdsLinks(session.machine, only.path))
    return { kind: 'process', spec: specOf(given, first) };
  return { kind: 'install', paths: paths.map(({ path }) => path), environment, target };
}

function isExtensionAt({ session }: CommandSession, path: string): boolean {
  return attempt(() => isExtension(path, session.machine.open(path).elf)) === true;
}

export async function run(words: string[], given: ExplainOptions) {
  if (given.in?.includes('')) throw new InputError('--in', 'is given an empty path');
  if (words[0] === '-' && given.env === '-') {
    throw new InputError('standard input', 'can be the log or the environment, but not both');
  }
  const text = textOf(words);
  const { options, paths } = withRunNamed(given, given.in ?? []);
  const opened = await openSession(options, { withIndex: given.in !== undefined });
  const scene = sceneOf(opened, paths);
  const searcher = {
    session: opened.session,
    mayRead: () => true,
    namedTarget: { gpu: options.gpu ?? null, driver: options.driver ?? null },
  };
  const explanation = scene
    ? await withProgress('Checking', await explain(text, scene, searcher))
    : fromTextAlone(text);
  const hasFailed = explanation.findings.some(({ severity }) => severity === 'error');
  setExitCode(explanation, hasFailed);
  const layout = layoutOf(options, opened.session.machine, paths);
  if (options.json) printJson(explanation);
  else printLines(explanationLines(explanation, scene !== null, layout));
}
