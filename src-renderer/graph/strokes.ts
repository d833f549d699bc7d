import { pairs } from 'd3';
import { distinct } from '../../src-main/base/collections.ts';
import type { Point } from './metrics.ts';

type Span = [from: number, to: number];

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else if (from < to) result.push([from, to]);
  }
  return result;
}

/** Path data with every shared stretch drawn once: dashes laid over dashes would fill in. */
export function strokesOf(routes: Point[][]): string {
  const segments = routes.flatMap((route) => pairs(route));
  const along = (axis: keyof Point, fixed: keyof Point, draw: (at: number, span: Span) => string) =>
    [
      ...Map.groupBy(
        segments.filter(([a, b]) => a[fixed] === b[fixed]),
        ([a]) => a[fixed],
      ),
    ].flatMap(([at, group]) => {
      const spans = group.map(([a, b]): Span => [
        Math.min(a[axis], b[axis]),
        Math.max(a[axis], b[axis]),
      ]);
      return merged(spans).map((span) => draw(at, span));
    });
  return [
    ...along('x', 'y', (y, [from, to]) => `M${from},${y}H${to}`),
    ...along('y', 'x', (x, [from, to]) => `M${x},${from}V${to}`),
  ].join('');
}

/** Every route ends going right. */
export function arrowheadsOf(routes: Point[][], length: number): string {
  const tips = routes.flatMap((route) => route.slice(-1));
  return distinct(tips.map(({ x, y }) => `M${x},${y}l${-length},${-length / 2}v${length}z`)).join(
    '',
  );
}

/** A dot where each route starts, which tells a referrer from a line that only passes by. */
export function startsOf(routes: Point[][], radius: number): string {
  const arc = (dx: number) => `a${radius},${radius} 0 0 0 ${dx},0`;
  const starts = routes.flatMap((route) => route.slice(0, 1));
  return starts
    .map(({ x, y }) => `M${x - radius},${y}${arc(2 * radius)}${arc(-2 * radius)}`)
    .join('');
}
