// Chooses as much detail as the room holds, and puts the boxes in rows. A trace or a selection
// changes nothing here, so the picture keeps its shape while the user clicks about in it.
import { Graph, layout } from '@dagrejs/dagre';
import { greatest, max, range, sum } from 'd3';
import { cached } from '../../../base/collections.ts';
import type { LensView, ObjectNumber, ObjectView, ProcessView } from '../../data/process.ts';
import type { Size } from '../graph/metrics.ts';
import { marksOf } from '../graph/scene.ts';
import { boxOf, floorBox, type Box, type Wording } from './boxes.ts';
import { countOf, edgesAmong, groupsByObject, type Edge } from './edges.ts';
import { floorGroup, mergedGroups, missingGroups, unitsOf, type Group } from './groups.ts';
import { STRIKING, weightsOf } from './weights.ts';

export const MARGIN = 12;
export const BOX_GAP = 14;
export const LANE = 9;
export const LEAST_ROW_GAP = 30;
export const FLOOR_GAP = 14;

/** From the most detail to the least: the origins that keep a box, and the libraries that are named. */
// prettier-ignore
const DETAILS: [boxes: number, names: number][] = [
  [16, 64], [16, 44], [14, 40], [14, 28], [12, 22], [12, 16], [12, 10], [12, 4], [10, 14], [10, 8], [10, 3], [8, 16],
  [8, 10], [8, 5], [6, 16], [6, 10], [6, 5], [4, 14], [4, 8], [4, 4], [3, 3], [2, 2], [1, 1],
];
/** Each is tried at every level. `fill` is the share of a row that is not kept for passing edges. */
const SHAPES = [
  { flatness: 10, longestColumn: 6, fill: 0.98 },
  { flatness: 4, longestColumn: 6, fill: 0.98 },
  { flatness: 4, longestColumn: 6, fill: 0.85 },
  { flatness: 10, longestColumn: 3, fill: 0.98 },
];
/** A library loses this much weight for each one in its box that is named before it. */
const CROWDING = 5;
const MOST_QUIET_NAMES = 5;
/** With more edges passing through rows than the width allows, the picture cannot be read. */
const WIDTH_PER_PASS = 100;
/** Room that is left over gives a box up to this many names. */
const MOST_SPARE_NAMES = 6;
/** Such names leave this much height for each row, for its edges and for the names of a trace. */
const KEPT_PER_ROW = 12;
/** Boxes widen only while their row is this full, so that edges keep room to run straight. */
const WIDENED_FILL = 0.85;
/** An edge that passes through a row costs as much as this many names gain. */
const NAMES_PER_PASS = 2;
const NAMES_PER_ORIGIN = 6;
/** A name in a merged box has no edges of its own, and tells less. */
const MERGED_NAME = 0.5;
/** Fewer boxes leave room for more names, so the levels below the first that fits are tried too. */
const LEVELS_COMPARED = 5;
const ROOMY_NAMES = 40;
const ROOM_PER_FLOOR_NAME = 170;

/** A box, or the place where an edge passes through a row. */
type Slot = { group: Group } | { edge: Edge };

export interface Plan {
  /** Each from left to right. */
  rows: Slot[][];
  edges: Edge[];
  floor: Group;
  wording: Omit<Wording, 'marks'>;
  room: Size;
}

type Growth = 'down' | 'sideways';

interface Draft extends Omit<Plan, 'rows' | 'room'> {
  boxes: Box[];
  rowOf: Map<Group, number>;
  /** How often an edge passes through a row. */
  passes: number;
  /** How many times too large or too tangled it is for the room. At most 1 if it fits. */
  excess: number;
  /** What is left of the room's height. */
  spareHeight: number;
  /** The share of the width that the boxes take in this library's row. */
  fillAround(object: ObjectNumber): number;
  /** The same picture with one more library named, in a box that grows downwards or sideways. */
  naming(object: ObjectNumber, growth: Growth): Draft;
  /** The libraries that are not named, the heaviest first. */
  unnamed: ObjectNumber[];
}

/** Each box goes in the highest row that is below all its users and has room for it. */
function packRows(boxes: Box[], edges: Edge[], width: number): Map<Group, number> {
  const above = (group: Group) => edges.filter(({ lower }) => lower === group);
  const heights = new Map<Group, number>();
  const heightOf = (group: Group): number =>
    cached(heights, group, () => {
      const below = edges.filter(({ upper }) => upper === group);
      return 1 + (max(below, ({ lower }) => heightOf(lower)) ?? 0);
    });
  const rowOf = new Map<Group, number>();
  const filled: number[] = [];
  // The longest chains go first, which also places every user before what it uses.
  for (const box of boxes.toSorted((a, b) => heightOf(b.group) - heightOf(a.group))) {
    let row = 1 + (max(above(box.group), ({ upper }) => rowOf.get(upper)) ?? -1);
    while (filled[row] && (filled[row] ?? 0) + box.width > width) row++;
    filled[row] = (filled[row] ?? 0) + box.width + BOX_GAP;
    rowOf.set(box.group, row);
  }
  return rowOf;
}

const holds = ({ group }: Box, object: ObjectNumber) =>
  group.members.some(({ number }) => number === object);

function rowsPassed({ upper, lower }: Edge, rowOf: Map<Group, number>): number[] {
  return range((rowOf.get(upper) ?? 0) + 1, rowOf.get(lower) ?? 0);
}

function sizeOf(boxes: Box[], edges: Edge[], rowOf: Map<Group, number>): Size {
  const passes = edges.flatMap((edge) => rowsPassed(edge, rowOf));
  const rows = [...Map.groupBy(boxes, ({ group }) => rowOf.get(group))];
  const widths = rows.map(([row, inRow]) => {
    const lanes = passes.filter((passed) => passed === row).length;
    return sum(inRow, ({ width }) => width + BOX_GAP) - BOX_GAP + lanes * LANE;
  });
  const heights = rows.map(([, inRow]) => max(inRow, ({ height }) => height) ?? 0);
  return { width: max(widths) ?? 0, height: sum(heights) + (rows.length - 1) * LEAST_ROW_GAP };
}

function namedAmong(groups: Group[], weights: number[], most: number, isRoomy: boolean): number[] {
  const weightOf = ({ number }: ObjectView) => weights[number] ?? 0;
  const candidates = groups.flatMap(({ kind, members }) => {
    // Where room is short, a box with one library shows only its title.
    const isTitled = members.length === 1 && !isRoomy && !members[0]?.device;
    const isQuiet = kind === 'others' || kind === 'floor' || isTitled;
    const isNotable = members.some(({ device, part }) => device ?? part);
    const longest = isNotable ? Infinity : MOST_QUIET_NAMES;
    return members
      .filter((object) => !isQuiet || weightOf(object) >= STRIKING)
      .sort((a, b) => weightOf(b) - weightOf(a))
      .filter((object, at) => at < longest || weightOf(object) >= STRIKING)
      .map((object, at) => ({
        object,
        claim: weightOf(object) - (object.device ? 0 : at * CROWDING),
      }));
  });
  return candidates
    .sort((a, b) => b.claim - a.claim)
    .slice(0, most)
    .map(({ object }) => object.number);
}

/** For each level of detail, the ways to shape it. */
function* drafts(process: ProcessView, lens: LensView | null, room: Size): Generator<Draft[]> {
  const marks = marksOf({ process, lens, trace: null });
  const units = unitsOf(process);
  const weights = weightsOf(process, marks, groupsByObject(units));
  const floor = floorGroup(process);
  const width = room.width - 2 * MARGIN;
  const onFloor = floor.members
    .map(({ number }) => number)
    .sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0))
    .slice(0, Math.floor(width / ROOM_PER_FLOOR_NAME));
  const graphs = new Map<number, { groups: Group[]; edges: Edge[] }>();
  const graphOf = (mostBoxes: number) => {
    const groups = [...mergedGroups(units, process, weights, mostBoxes), ...missingGroups(process)];
    return { groups, edges: edgesAmong(groups, process) };
  };
  for (const [mostBoxes, mostNames] of DETAILS) {
    const { groups, edges } = cached(graphs, mostBoxes, graphOf);
    const isRoomy = mostNames >= ROOMY_NAMES;
    const named = new Set([
      ...namedAmong([...groups, floor], weights, mostNames, isRoomy),
      ...onFloor,
    ]);
    const unnamed = groups
      .flatMap(({ members }) => members.map(({ number }) => number))
      .filter((number) => !named.has(number))
      .sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
    yield SHAPES.map(({ fill, ...shape }) => {
      const first = { ...shape, named, isRoomy, widest: 0.72 * width, heights: new Map() };
      const below = FLOOR_GAP + floorBox(floor, { ...first, marks }, width, width).height;
      const draftOf = (wording: Draft['wording'], boxes: Box[], rowOf: Draft['rowOf']): Draft => {
        const size = sizeOf(boxes, edges, rowOf);
        const passes = sum(edges, (edge) => rowsPassed(edge, rowOf).length);
        const spareHeight = room.height - (size.height + below + 2 * MARGIN);
        const excess = Math.max(
          size.width / width,
          1 - spareHeight / room.height,
          (passes * WIDTH_PER_PASS) / width,
        );
        const naming = (object: ObjectNumber, growth: Growth) => {
          const held = boxes.filter((box) => growth === 'sideways' && holds(box, object));
          const heights = new Map(wording.heights);
          for (const { group, height } of held) heights.set(group, height);
          const more = { ...wording, heights, named: new Set([...wording.named, object]) };
          const redrawn = boxes.map((box) =>
            holds(box, object) ? boxOf(box.group, { ...more, marks }) : box,
          );
          return draftOf(more, redrawn, rowOf);
        };
        const fillAround = (object: ObjectNumber) => {
          const own = boxes.find((box) => holds(box, object));
          const row = boxes.filter(({ group }) => own && rowOf.get(group) === rowOf.get(own.group));
          return sum(row, (box) => box.width + BOX_GAP) / width;
        };
        return {
          boxes,
          edges,
          floor,
          wording,
          rowOf,
          passes,
          excess,
          spareHeight,
          fillAround,
          naming,
          unnamed: unnamed.filter((number) => !wording.named.has(number)),
        };
      };
      const boxes = groups.map((group) => boxOf(group, { ...first, marks }));
      return draftOf(first, boxes, packRows(boxes, edges, fill * width));
    });
  }
}

/** Spends the room that is left in each row on more names. Each box gets one in turn. */
function filled(start: Draft, growth: Growth): Draft {
  const keptHeight = Math.min(start.spareHeight, KEPT_PER_ROW * new Set(start.rowOf.values()).size);
  const queues = start.boxes.map((box) => {
    const { members, summary, detail } = box.group;
    const isAllInTitle = members.length === 1 || (summary !== undefined && detail === '');
    const count = MOST_SPARE_NAMES - box.tiles.filter(({ label }) => label).length;
    const unnamed = isAllInTitle ? [] : start.unnamed.filter((object) => holds(box, object));
    return unnamed.slice(0, Math.max(0, count));
  });
  let draft = start;
  while (queues.some((queue) => queue.length > 0)) {
    for (const queue of queues) {
      const object = queue.shift();
      if (object === undefined) continue;
      const next = draft.naming(object, growth);
      const isCrowded = growth === 'sideways' && next.fillAround(object) > WIDENED_FILL;
      if (!isCrowded && next.excess <= 1 && next.spareHeight >= keptHeight) draft = next;
      else queue.length = 0;
    }
  }
  return draft;
}

/**
 * dagre orders each row so that few edges cross. It keeps our rows, since each edge already has its
 * minimum length.
 */
function orderedRows({ boxes, edges, rowOf }: Draft): Slot[][] {
  const graph = new Graph().setGraph({});
  const names = new Map(boxes.map(({ group }, at) => [group, `box ${at}`]));
  const nameOf = (group: Group) => names.get(group) ?? '';
  for (const { group, width, height } of boxes) graph.setNode(nameOf(group), { width, height });
  for (const edge of edges) {
    const minlen = rowsPassed(edge, rowOf).length + 1;
    const weight = Math.ceil(Math.log10(2 + countOf(edge)));
    graph.setEdge(nameOf(edge.upper), nameOf(edge.lower), { minlen, weight });
  }
  layout(graph);
  const slots: { slot: Slot; row: number; x: number }[] = [
    ...[...rowOf].map(([group, row]) => ({ slot: { group }, row, x: graph.node(nameOf(group)).x })),
    ...edges.flatMap((edge) => {
      // After its start, an edge has a point in each gap and in each row that it passes.
      const { points } = graph.edge(nameOf(edge.upper), nameOf(edge.lower));
      return rowsPassed(edge, rowOf).map((row, at) => ({
        slot: { edge },
        row,
        x: points[2 * at + 2].x,
      }));
    }),
  ];
  // A mirror image has as few crossings. Take the one in which load order runs left to right.
  const placed = boxes.slice(1).map(({ group }) => graph.node(nameOf(group)).x);
  const trend = sum(placed, (x, at) => x * (at - (placed.length - 1) / 2));
  slots.sort((a, b) => a.row - b.row || (trend < 0 ? b.x - a.x : a.x - b.x));
  return [...Map.groupBy(slots, ({ row }) => row).values()].map((row) =>
    row.map(({ slot }) => slot),
  );
}

/** How much a picture tells, in names. */
function merit({ boxes, passes }: Draft): number {
  const names = sum(boxes, ({ tiles, group }) => {
    const count = tiles.filter(({ label }) => label).length;
    return group.kind === 'others' ? MERGED_NAME * count : count;
  });
  const origins = boxes.filter(({ group }) => group.kind === 'origin').length;
  return names + NAMES_PER_ORIGIN * origins - NAMES_PER_PASS * passes;
}

/** All that a plan takes from a process and a lens, as text to compare. */
export function contentOf(
  { objects, missing, report }: ProcessView,
  lens: LensView | null,
): string {
  const faults = report.findings.map(({ severity, objects }) => [severity, objects]);
  return JSON.stringify([objects, missing, faults, lens]);
}

/** The most telling picture that fits the room, or else the one that comes nearest. */
export function planStack(process: ProcessView, lens: LensView | null, room: Size): Plan {
  const tried: Draft[] = [];
  const fitting: Draft[] = [];
  let levelsLeft = LEVELS_COMPARED;
  for (const level of drafts(process, lens, room)) {
    tried.push(...level);
    // More names must not cost a small process its roomy boxes.
    const isRoomy = level.some(({ excess, wording }) => excess <= 1 && wording.isRoomy);
    fitting.push(...level.filter(({ excess }) => excess <= 1).map((each) => filled(each, 'down')));
    if (isRoomy || (fitting.length > 0 && --levelsLeft === 0)) break;
  }
  const best = greatest(fitting, merit) ?? tried.reduce((a, b) => (b.excess < a.excess ? b : a));
  const { edges, floor, wording } = filled(best, 'sideways');
  return { rows: orderedRows(best), edges, floor, wording, room };
}
