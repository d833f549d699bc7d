import { checked } from '../../../app/answers.ts';
import type { Session } from '../../../app/session.ts';
import type { ProcessSpec } from '../../../model/environment.ts';
import { diagnosticLines } from '../../../report/text/diagnostics.ts';
import { markdownFolderReport, markdownReport } from '../../../report/text/markdown-report.ts';
import { checkFolder } from '../../../rules/check-folder.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines } from '../../output.ts';
import { openSession, specOf } from '../../session.ts';

interface CheckOptions extends ProcessOptions {
  ignore?: string[];
  failOn: 'error' | 'warning';
  format: 'text' | 'markdown';
}

const WIDEST = 110;
const FAILING = { error: ['error'], warning: ['error', 'warning'] };

function checkPath(session: Session, spec: ProcessSpec, ignore: string[]) {
  const { machine, catalog } = session;
  const { program: path, environment, target } = spec;
  if (machine.requireListable(path).kind === 'directory') {
    const report = checkFolder({ machine, environment, target, catalog }, path, ignore);
    return {
      report: { folder: path, ...report },
      markdown: () => markdownFolderReport(machine, spec, report),
    };
  }
  const { process, report } = checked(session, spec, ignore);
  return {
    report: { program: path, modelled: process.modelled, ...report, notices: process.notices },
    markdown: () => markdownReport(process, spec, report),
  };
}

export async function run(path: string, options: CheckOptions) {
  const given = await openSession(options);
  const spec = specOf(given, path);
  const { report, markdown } = checkPath(given.session, spec, options.ignore ?? []);
  const failing = FAILING[options.failOn];
  if (report.findings.some(({ severity }) => failing.includes(severity))) process.exitCode = 1;

  // Text for a file or a pipe is not wrapped, so that grep finds whole sentences.
  const width = process.stdout.isTTY
    ? Math.min(process.stdout.columns || WIDEST, WIDEST)
    : Infinity;
  if (options.json) printJson(report);
  else if (options.format === 'markdown') process.stdout.write(markdown());
  else printLines(diagnosticLines(report, width));
}
