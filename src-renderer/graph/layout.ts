import { hierarchy, max, min, tree } from 'd3';
import { distinct } from '../../src-main/base/collections.ts';
import type { ObjectNumber } from '../../src-main/report/data/process.ts';
import { foldTwig, type FoldRules, type Item } from './folds.ts';
import { forestOf } from './forest.ts';
import { GUTTER, LABEL_SIZE, ROW, textWidth, type Point, type Size } from './metrics.ts';
import { objectsAt, shapeOf, type NodeShape } from './nodes.ts';
import { marksOf, tracedObjects, type Marks, type Scene } from './scene.ts';

/** `x` is the left of the box and `y` its middle. */
export interface GraphNode extends NodeShape, Point {
  column: number;
  parent: GraphNode | null;
}

export interface Heading extends Point {
  text: string;
  failed: boolean;
}

export interface Layout extends Size {
  nodes: GraphNode[];
  headings: Heading[];
  /** The left edge of each column. */
  columns: number[];
  /** The node that shows each object, or the fold that hides it. */
  nodeOf: Map<ObjectNumber, GraphNode>;
  marks: Marks;
}

export function nodesOf(layout: Layout, objects: ObjectNumber[]): GraphNode[] {
  return distinct(objects.flatMap((object) => layout.nodeOf.get(object) ?? []));
}

/** What the window adds to a scene. */
export interface Interaction {
  /** Objects to show even if they are folded away. */
  pinned: ObjectNumber[];
}

/** Enough for the lines that meet a fold of the last column. */
const RIGHT_MARGIN = 24;

const rowY = (row: number) => (row + 1) * ROW;

function foldRules(scene: Scene, marks: Marks, interaction: Interaction | null): FoldRules {
  const { objects } = scene.process;
  const striking = objects.filter(
    (object) => object.device?.chips.length || object.role === 'preload',
  );
  // Referrers stay folded, since half of a process may call one name: their fold stands for them.
  const traced = tracedObjects(marks);
  return {
    objectCount: objects.length,
    toggled: new Set(scene.toggledFolds),
    notable: new Set([
      ...marks.involved,
      ...marks.counts.keys(),
      ...striking.map((object) => object.number),
    ]),
    pinned: new Set([...traced, ...(interaction?.pinned ?? [])]),
    interactive: interaction !== null,
  };
}

/** Whole rows only, which leaves a free lane between any two rows for arrows to run in. */
function placeRows(root: Item, firstRow: number, shape: (item: Item) => NodeShape): GraphNode[] {
  const arrange = tree<Item>()
    .nodeSize([1, 1])
    .separation(() => 1);
  const points = arrange(hierarchy(root)).descendants();
  const top = min(points, (point) => point.x) ?? 0;
  const placed = new Map<Item | undefined, GraphNode>();
  for (const { data, x, depth, parent } of points) {
    const y = rowY(firstRow + Math.floor(x - top + 1e-6));
    const node = { x: 0, y, column: depth, parent: placed.get(parent?.data) ?? null };
    placed.set(data, { ...shape(data), ...node });
  }
  return [...placed.values()];
}

function placeColumns(nodes: GraphNode[]): number[] {
  const widths: number[] = [];
  for (const { column, room } of nodes) widths[column] = Math.max(widths[column] ?? 0, room);
  const columns = [GUTTER];
  for (const width of widths) columns.push((columns.at(-1) ?? 0) + width + GUTTER);
  for (const node of nodes) node.x = columns[node.column] ?? 0;
  return columns;
}

/** Column is depth, row is load order, and each dlopen call is a tree of its own below. */
export function layOut(scene: Scene, interaction: Interaction | null = null): Layout {
  const marks = marksOf(scene);
  const rules = foldRules(scene, marks, interaction);
  const shape = (item: Item) => shapeOf(item, marks, rules.interactive);
  const nodes: GraphNode[] = [];
  const headings: Heading[] = [];
  let row = 0;
  for (const { heading, roots } of forestOf(scene.process)) {
    if (heading) {
      headings.push({ ...heading, x: GUTTER, y: rowY(row + 1) });
      row += 2;
    }
    for (const root of roots) {
      nodes.push(...placeRows(foldTwig(root, rules), row, shape));
      row = (max(nodes, (node) => node.y) ?? 0) / ROW;
    }
  }
  const columns = placeColumns(nodes);
  const ends = [
    ...nodes.map((node) => node.x + node.room),
    ...headings.map((heading) => heading.x + textWidth(heading.text, LABEL_SIZE)),
  ];
  const nodeOf = new Map(
    nodes.flatMap((node) => objectsAt(node.item).map(({ number }) => [number, node] as const)),
  );
  return {
    nodes,
    headings,
    columns,
    nodeOf,
    marks,
    width: (max(ends) ?? 0) + RIGHT_MARGIN,
    height: rowY(row),
  };
}
