import type { ProcessSpec } from '../../model/environment.ts';
import { checkFolder } from '../../rules/check-folder.ts';
import { checkProcess } from '../../rules/check.ts';
import type { Catalog } from '../../rules/rule.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { Machine } from '../../machine/machine.ts';
import { diagnosticLines } from '../../report/text/diagnostics.ts';
import { markdownFolderReport, markdownReport } from '../../report/text/markdown-report.ts';
import { openSetting, specOf, type ProcessOptions } from '../options.ts';
import { printJson, printLines } from '../output.ts';

interface CheckOptions extends ProcessOptions {
  ignore?: string[];
  failOn: 'error' | 'warning';
  format: 'text' | 'markdown';
}

const WIDEST = 110;
const FAILING = { error: ['error'], warning: ['error', 'warning'] };

function checkPath(machine: Machine, spec: ProcessSpec, catalog: Catalog, ignore: string[]) {
  const { program: path, environment, target } = spec;
  if (machine.requireListable(path).kind === 'directory') {
    const report = checkFolder({ machine, environment, target, catalog }, path, ignore);
    return {
      report: { folder: path, ...report },
      markdown: () => markdownFolderReport(machine, spec, report),
    };
  }
  const process = loadProcess(machine, path, environment);
  const report = checkProcess({ process, target, catalog }, ignore);
  return {
    report: { program: path, modelled: process.modelled, ...report, notices: process.notices },
    markdown: () => markdownReport(process, spec, report),
  };
}

export async function run(path: string, options: CheckOptions) {
  const setting = await openSetting(options);
  const spec = specOf(setting, path);
  const catalog = await setting.catalog();
  const { report, markdown } = checkPath(setting.machine, spec, catalog, options.ignore ?? []);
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
