// Puts every library after the inputs that need it, moving as few as it can. Libraries that need
// each other go into a group.
import { cached } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { wordsOf, type Link } from '../../model/link.ts';
import { predictLink } from '../../sources/link/predict-link.ts';
import { isStrong } from '../../sources/link/resolve/link-state.ts';
import { closesRegion, forLinker, inputAt, pieceText, spelled, type Edit } from './edits.ts';

/** For each piece, the pieces that must come after it. */
type Needs = Map<number, Set<number>>;

function needsAmongPieces(link: Link): Needs {
  const { machine, command, libraryPath } = link;
  const free = predictLink(machine, command, { libraryPath, ignoresOrder: true });
  const kept = new Set(link.needs.map(({ name }) => name));
  const needs: Needs = new Map();
  for (const { name, definition, references } of free.symbols.values()) {
    const definer = definition?.file;
    const to = definer?.input?.piece ?? null;
    if (!definer || to === null) continue;
    const isThereAnyway =
      definer.kind === 'library' ? kept.has(definer.name) : definer.demand === null;
    if (isThereAnyway) continue;
    const isMet = link.symbols.get(name)?.definition?.file.input?.piece === to;
    for (const { file } of references.filter(isStrong)) {
      const from = file.input?.piece ?? null;
      if (from === null || from === to || (isMet && from > to)) continue;
      if (file.kind === 'library' && file.file.needs.includes(definer.name)) continue;
      cached(needs, from, () => new Set()).add(to);
    }
  }
  return needs;
}

/** The needed pieces, grouped by dependency cycle. Each group comes before all that it needs. */
function circlesOf(needs: Needs): number[][] {
  const reach = new Map<number, Set<number>>();
  for (const start of new Set([...needs.values()].flatMap((each) => [...each]))) {
    const reached = new Set([start]);
    for (const piece of reached) needs.get(piece)?.forEach((next) => reached.add(next));
    reach.set(start, reached);
  }
  const circles = [...reach]
    .sort(([a, fromA], [b, fromB]) => fromB.size - fromA.size || b - a)
    .map(([start, reached]) =>
      [...reached].filter((piece) => reach.get(piece)?.has(start)).sort((a, b) => a - b),
    );
  return [...new Map(circles.map((circle) => [circle[0], circle])).values()];
}

export interface Reordering extends Edit {
  /** The paths of the libraries of each circle. */
  circles: string[][];
}

export function reordered(link: Link): Reordering {
  const needs = needsAmongPieces(link);
  let order = [...link.pieces.keys()];
  const pieces = link.pieces.map((piece) => ({ ...piece }));
  const steps: string[] = [];
  const circles: string[][] = [];
  const modeOf = (piece: number | undefined) => inputAt(link, piece ?? -1)?.mode;

  for (const circle of circlesOf(needs)) {
    const needers = [...needs]
      .filter(([, needed]) => circle.some((each) => needed.has(each)))
      .map(([piece]) => piece);
    const last = order.findLast((piece) => needers.includes(piece) || circle.includes(piece)) ?? 0;
    if (circle.length === 1 && last === circle[0]) continue;
    let place = order.indexOf(last) + 1;
    while (closesRegion(link, order[place] ?? 0) || modeOf(order[place])?.wholeArchive) place++;
    const others = (part: number[]) => part.filter((piece) => !circle.includes(piece));
    order = [...others(order.slice(0, place)), ...circle, ...others(order.slice(place))];

    for (const [at, number] of circle.entries()) {
      const [piece, input] = [pieces[number], inputAt(link, number)];
      if (!piece || !input) continue;
      // -Bstatic may not hold at the new place, where -l would then find another file.
      const mayChange =
        !link.settings.isStatic && (input.mode.staticOnly || modeOf(last)?.staticOnly);
      const own =
        mayChange && piece.linkerWords.length === 1
          ? [spelled(link, input.script ?? input.foundAt)]
          : piece.words;
      const opening = circle.length > 1 && at === 0 ? forLinker(link, '--start-group') : [];
      const closing = at > 0 && at === circle.length - 1 ? forLinker(link, '--end-group') : [];
      piece.words = [...opening, ...own, ...closing];
    }
    const names = listed(circle.map((piece) => pieceText(link, piece)));
    steps.push(
      circle.length > 1
        ? `put ${names} in a group`
        : `move ${names} after ${pieceText(link, last)}`,
    );
    if (circle.length > 1)
      circles.push(circle.flatMap((piece) => inputAt(link, piece)?.foundAt ?? []));
  }
  return { words: wordsOf(order.flatMap((piece) => pieces[piece] ?? [])), steps, circles };
}
