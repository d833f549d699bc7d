import { version } from '../../../../package.json';
import { isExtension } from '../../../analysis/install/python.ts';
import { checked } from '../../../app/answers.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { LIMITS } from '../../../base/limits.ts';
import { inputName, readText } from '../../../base/read-text.ts';
import { againstBaseline, parseBaseline } from '../../../report/baseline.ts';
import { sarifLog } from '../../../report/sarif.ts';
import { diagnosticLines } from '../../../report/text/diagnostics.ts';
import { markdownInstallReport, markdownReport } from '../../../report/text/markdown-report.ts';
import { withAlikeAsEvidence, type Checked } from '../../../report/text/report-text.ts';
import { installPaths, withProgress } from '../../install.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines, printText } from '../../output.ts';
import { openSession, requireTyped, specOf, type CommandSession } from '../../session.ts';

interface CheckOptions extends ProcessOptions {
  ignore?: string[];
  baseline?: string;
  failOn: 'error' | 'warning';
  format: 'text' | 'markdown' | 'sarif';
}

interface Answer {
  report: Checked;
  /** `shown` is the report less what a baseline knew. */
  markdown(shown: Checked): string;
}

const WIDEST = 110;
const FAILING = { error: ['error'], warning: ['error', 'warning'] };

function checkOneProcess(given: CommandSession, typed: string | undefined, ignore: string[]) {
  const spec = specOf(given, typed);
  const { process, report } = checked(given.session, spec, ignore);
  const { modelled, notices, run } = process;
  return {
    report: { program: spec.program, modelled, ...report, notices, run },
    markdown: (shown: Checked) => markdownReport(process, spec, shown),
  };
}

async function checkWholeInstall(given: CommandSession, typed: string[], ignore: string[]) {
  const { checkInstall } = await import('../../../rules/install/check-install.ts');
  const { environment, target } = given;
  const { machine, catalog } = given.session;
  const paths = installPaths(machine, typed);
  const [first = ''] = paths;
  const steps = checkInstall({ machine, environment, target, catalog }, paths, ignore);
  const report = await withProgress('Checking', steps);
  const subject =
    machine.locate(first).kind === 'file'
      ? { program: first, modelled: !report.unmodelled.includes(first) }
      : { folder: first };
  return {
    report: { ...subject, paths, ...report },
    markdown: (shown: Checked) =>
      markdownInstallReport(machine, paths, { program: first, environment, target }, shown),
  };
}

/** One program or library is one process. An extension needs its interpreter found first. */
function isOneProcess({ session: { machine } }: CommandSession, typed: string): boolean {
  const { kind, path } = requireTyped(machine, typed);
  return kind === 'file' && attempt(() => isExtension(path, machine.open(path).elf)) !== true;
}

function answerFor(given: CommandSession, paths: string[], ignore: string[]) {
  const [first, ...others] = paths;
  if (given.source && others[0]) throw new InputError(others[0], 'a run has only one program');
  const isOne = given.source || !first || (others.length === 0 && isOneProcess(given, first));
  return isOne ? checkOneProcess(given, first, ignore) : checkWholeInstall(given, paths, ignore);
}

export async function run(paths: string[], options: CheckOptions) {
  const { baseline: file, format } = options;
  const baseline = file && parseBaseline(readText(file, LIMITS.tableBytes), inputName(file));
  const given = await openSession(options);
  const { report: whole, markdown }: Answer = await answerFor(given, paths, options.ignore ?? []);
  const report = baseline ? { ...whole, ...againstBaseline(baseline, whole.findings) } : whole;
  const failing = FAILING[options.failOn];
  if (report.findings.some(({ severity }) => failing.includes(severity))) process.exitCode = 1;

  // Text for a file or a pipe is not wrapped, so that grep finds whole sentences.
  const width = process.stdout.isTTY
    ? Math.min(process.stdout.columns || WIDEST, WIDEST)
    : Infinity;
  const prose = withAlikeAsEvidence(report);
  if (format === 'sarif') {
    const log = sarifLog(prose, { version, cwd: given.session.machine.cwd });
    printText(`${JSON.stringify(log, null, 2)}\n`);
  } else if (options.json) printJson(report);
  else if (format === 'markdown') printText(markdown(prose));
  else printLines(diagnosticLines(prose, width));
}
