import type { ObjectNumber, ProcessView, TraceView } from '../../src-main/api/process.ts';
import { distinct } from '../../src-main/base/collections.ts';
import { nodesOf, type GraphNode, type Layout } from './layout.ts';
import { ROW, type Point } from './metrics.ts';

export type LinkKind = 'tree' | 'binds' | 'shadowed' | 'needs' | 'needed-by';

/** Lines of one kind, drawn as one so that they merge where they share a way. */
export interface Link {
  kind: LinkKind;
  routes: Point[][];
}

/** How far left of a column each kind of line runs up or down. */
const TRACKS = { tree: 14, needs: 20, 'needed-by': 26, shadowed: 14, binds: [22, 28, 34] };
const CLEARANCE = 3;

const rightOf = (node: GraphNode) => node.x + node.width + (node.badges.length ? CLEARANCE : 0);

/**
 * A way from one node into the left side of another that crosses no label: it goes up or down only
 * in gutters, and passes a column only in the lane between two rows.
 */
function route(layout: Layout, from: GraphNode, to: GraphNode, track: number, drop = 0): Point[] {
  const forwards = from.column < to.column;
  const outX = (layout.columns[from.column + (forwards ? 1 : 0)] ?? 0) - track;
  const inX = to.x - track;
  const lane = to.y + (from.y > to.y ? ROW : -ROW) / 2;
  const crossing = [outX, inX].map((x) => ({ x, y: lane }));
  return [
    { x: forwards ? rightOf(from) : from.x, y: from.y },
    { x: outX, y: from.y },
    ...(outX === inX ? [] : crossing),
    { x: inX, y: to.y + drop },
    { x: to.x, y: to.y + drop },
  ];
}

export function treeLink(layout: Layout): Link {
  const routes = layout.nodes.flatMap((node) =>
    node.parent ? [route(layout, node.parent, node, TRACKS.tree)] : [],
  );
  return { kind: 'tree', routes };
}

/** Dashed lines to the shadowed definitions, then solid arrows from referrers to their winners. */
export function traceLinks(layout: Layout, trace: TraceView): Link[] {
  const lookups = trace.groups.filter((group) => !group.selfBound);
  const winners = distinct(lookups.flatMap((group) => group.winner ?? []));
  const binds = nodesOf(layout, winners).map((winner, index): Link => {
    const groups = lookups.filter((group) => layout.nodeOf.get(group.winner ?? -1) === winner);
    const referrers = groups.flatMap((group) => group.referrers);
    const track = TRACKS.binds[index % TRACKS.binds.length] ?? 0;
    const sources = nodesOf(layout, referrers).filter((node) => node !== winner);
    return { kind: 'binds', routes: sources.map((node) => route(layout, node, winner, track)) };
  });

  const referrers = lookups.flatMap((group) => group.referrers);
  const shadowed = [...layout.marks.parts].filter(([, part]) => part === 'shadowed');
  const dashed = shadowed.flatMap(([object]) => {
    const passing = lookups.filter(({ steps }) => steps.some((step) => step.object === object));
    const first = passing.flatMap((group) => group.referrers).find((other) => other !== object);
    const [from, to] = nodesOf(layout, [first ?? object, object]);
    // A shadowed library often calls the name too, and its own arrow leaves from the middle.
    const drop = referrers.includes(object) ? 5 : 0;
    return from && to ? [route(layout, from, to, TRACKS.shadowed, drop)] : [];
  });
  const links: Link[] = [{ kind: 'shadowed', routes: dashed }, ...binds];
  return links.filter((link) => link.routes.length > 0);
}

/** What an object needs and who needs it, which the tree shows only for the first to ask. */
export function neighbourLinks(layout: Layout, process: ProcessView, object: ObjectNumber): Link[] {
  const node = layout.nodeOf.get(object);
  if (!node) return [];
  const others = (objects: ObjectNumber[]) =>
    nodesOf(layout, objects).filter((other) => other !== node);
  const needs = others(process.objects[object]?.needs ?? []).filter((to) => to.parent !== node);
  const users = process.objects.flatMap((user) => (user.needs.includes(object) ? user.number : []));
  const links: Link[] = [
    { kind: 'needs', routes: needs.map((to) => route(layout, node, to, TRACKS.needs)) },
    {
      kind: 'needed-by',
      routes: others(users)
        .filter((from) => from !== node.parent)
        .map((from) => route(layout, from, node, TRACKS['needed-by'])),
    },
  ];
  return links.filter((link) => link.routes.length > 0);
}
