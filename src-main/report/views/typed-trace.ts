import { InputError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { RANK, nameRanker } from '../../formats/names/pattern.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import type { CheckReport } from '../../model/finding.ts';
import type { Process } from '../../model/process.ts';
import type { TraceView } from '../data/process.ts';
import { selectOutcomes } from './lens-view.ts';
import { isEmptyTrace, traceView } from './trace-view.ts';

/** Traces a name as people type it: mangled, with `@VERSION`, readable, or without its parameters. */
export function traceTyped(
  process: Process,
  spec: ProcessSpec,
  report: CheckReport,
  typed: string,
): TraceView {
  const literal = traceView(process, spec, report, typed.replace(/(?<=.)@.*/, ''));
  if (!isEmptyTrace(literal) || !process.modelled) return literal;

  const similar = selectOutcomes(process, '', typed).map(({ name }) => name);
  const rankOf = nameRanker(typed);
  const best = Math.min(rankOf(similar[0] ?? ''), RANK.FORTRAN);
  const [meant, ...others] = similar.filter((name) => rankOf(name) === best);
  if (meant === undefined) {
    const hint = similar.length > 0 ? ` Similar: ${listed(similar, 5)}.` : '';
    return { ...literal, conclusion: literal.conclusion + hint };
  }
  if (others.length > 0) throw new InputError(typed, `could mean ${listed([meant, ...others], 8)}`);
  return traceView(process, spec, report, meant);
}
