import { resolve } from 'node:path';
import { renderSvg } from '../../report/svg/svg.ts';
import { writeSvg } from '../../report/svg/write-svg.ts';
import { checkProcess } from '../../rules/check.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { lensView } from '../../report/views/lens-view.ts';
import { processView } from '../../report/views/process-view.ts';
import { traceTyped } from '../../report/views/typed-trace.ts';
import { openSetting, specOf, type ProcessOptions } from '../options.ts';
import { printJson, remark } from '../output.ts';

interface GraphOptions extends ProcessOptions {
  output: string;
  trace?: string;
  lens?: string;
}

export async function run(program: string, options: GraphOptions) {
  const setting = await openSetting(options);
  const spec = specOf(setting, program);
  const process = loadProcess(setting.machine, spec.program, spec.environment);
  const report = checkProcess({ process, target: spec.target, catalog: await setting.catalog() });
  const view = processView(process, spec, report);
  const lens = options.lens ?? view.suggestedLens;
  const scene = {
    process: view,
    lens: lens === '' ? null : lensView(process, lens),
    trace: options.trace === undefined ? null : traceTyped(process, spec, report, options.trace),
    toggledFolds: [],
  };
  writeSvg(options.output, renderSvg(scene));

  process.notices.forEach((notice) => remark(notice));
  if (options.json) printJson({ program: spec.program, output: resolve(options.output) });
  else remark(`wrote ${options.output}`);
}
