import { lensView } from '../../src-main/report/views/lens-view.ts';
import { processView } from '../../src-main/report/views/process-view.ts';
import { traceView } from '../../src-main/report/views/trace-view.ts';
import { buildOf } from './builds.js';

/** What the graph is drawn from. */
export function sceneOf(program, { lens, trace, toggledFolds = [], ...options } = {}) {
  const { process, report, spec } = buildOf(program, options);
  return {
    process: processView(process, spec, report),
    lens: lens ? lensView(process, lens) : null,
    trace: trace ? traceView(process, spec, report, trace) : null,
    toggledFolds,
  };
}
