// What is inside each box, and so how large it is.
import { least, max, range, sum } from 'd3';
import { distinct, perObject } from '../../../base/collections.ts';
import type { ObjectNumber, ObjectView } from '../../data/process.ts';
import { badge, type Badge } from '../graph/badges.ts';
import {
  BADGE_SIZE,
  LABEL_SIZE,
  drawable,
  sansWidth,
  shortened,
  type Point,
  type Rectangle,
} from '../graph/metrics.ts';
import type { Marks } from '../graph/scene.ts';
import { shortenAmong } from '../graph/shorten.ts';
import { shortName, type Group } from './groups.ts';
import {
  BADGE_GAP,
  TILE_HEIGHT,
  badgesOf,
  missingTile,
  objectTile,
  widthOfBadges,
  type Tile,
} from './tiles.ts';

export const PADDING = 8;
export const HEADER = 22;
const LINE = TILE_HEIGHT + 1;
const TILE_GAP = 2;
const COLUMN_GAP = 16;
const LONGEST_TITLE = 28;
/** So few numbers fit beside the title. */
const MOST_INLINE = 3;

export interface Box extends Rectangle {
  group: Group;
  title: string;
  detail: string;
  /** Whether the title has a band of its own. */
  hasHeader: boolean;
  tiles: Tile[];
  /** Under the name of a library that has a box to itself. */
  notes: (Point & { text: string; isStrong: boolean })[];
  badges: (Badge & Point)[];
}

/** How much a box says. */
export interface Wording {
  marks: Marks;
  named: Set<ObjectNumber>;
  /** There is room for whole file names, and for what each library is. */
  isRoomy: boolean;
  widest: number;
  /** How many times wider than high a block of numbers is. */
  flatness: number;
  /** More names than this go in another column, if there is room for one. */
  longestColumn: number;
  /** Boxes that may grow only sideways, with the height of each. */
  heights: Map<Group, number>;
}

/** A plan tries each box in hundreds of shapes, so its texts are worked out once. */
const textsOf = perObject(({ members, title, detail }: Group) => ({
  title: shortened(title, LONGEST_TITLE),
  detail: shortened(detail, LONGEST_TITLE),
  names: members.map(({ name }) => drawable(shortName(name))),
}));

function labelOf(object: ObjectView, group: Group, { isRoomy }: Wording): string {
  const { names } = textsOf(group);
  const own = names[group.members.indexOf(object)] ?? '';
  const isAmbiguous = names.indexOf(own) !== names.lastIndexOf(own);
  if (isAmbiguous) return shortened(object.label.replace(object.name, () => own));
  return shortenAmong(own, names, isRoomy ? 30 : 22);
}

function tilesOf(group: Group, wording: Wording): { named: Tile[]; bare: Tile[] } {
  const { marks, named, isRoomy } = wording;
  const namedTile = (object: ObjectView) => {
    const { kind = '', role } = object.runtime ?? {};
    const part = role ? (isRoomy || marks.counts.has(object.number) ? role : '') : kind;
    const badges = [...(part ? [badge('remark', part)] : []), ...badgesOf(object, marks)];
    return objectTile(object, marks, labelOf(object, group, wording), badges);
  };
  const missing = new Map(group.missing.map((each) => [each.name, missingTile(each)]));
  // One number left over would take a line of its own, so it may as well have its name.
  const unnamed = group.members.filter(({ number }) => !named.has(number));
  const mayNameAll = group.kind === 'origin' || (group.kind === 'floor' && isRoomy);
  const namesAll = mayNameAll && unnamed.length === 1 && group.members.length > 1;
  const isNamed = ({ number }: ObjectView) => namesAll || named.has(number);
  return {
    named: [...group.members.filter(isNamed).map(namedTile), ...missing.values()],
    bare: group.members.filter((each) => !isNamed(each)).map((each) => objectTile(each, marks)),
  };
}

/** Puts tiles side by side, on as many lines as it takes. Returns the bottom of the last. */
function flow(tiles: Tile[], start: Point, left: number, right: number): number {
  let { x, y } = start;
  for (const tile of tiles) {
    if (x > left && x + tile.width > right) [x, y] = [left, y + LINE];
    tile.x = x;
    tile.y = y;
    x += tile.width + (tile.label ? 12 : TILE_GAP);
  }
  return tiles.length > 0 ? y + LINE : y;
}

const widthOfAll = (tiles: Tile[]) => sum(tiles, ({ width }) => width + TILE_GAP);

function blank(group: Group): Box {
  const { title, detail } = textsOf(group);
  const size = { x: 0, y: 0, width: 0, height: 0 };
  return {
    group,
    title,
    detail,
    hasHeader: false,
    tiles: [],
    notes: [],
    badges: [],
    ...size,
  };
}

const titleWidth = ({ title, detail, group }: Box) =>
  sansWidth(title, LABEL_SIZE, group.kind !== 'others') +
  (detail ? 6 + sansWidth(detail, BADGE_SIZE) : 0);

/** At most this many runs, all of one length but for the last. */
function runsOf(tiles: Tile[], count: number): Tile[][] {
  const length = Math.ceil(tiles.length / count);
  const runs = range(count).map((at) => tiles.slice(at * length, (at + 1) * length));
  return runs.filter((run) => run.length > 0);
}

const widestOf = (tiles: Tile[]) => max(tiles, ({ width }) => width) ?? 0;
const widthOfColumns = (columns: Tile[][]) =>
  sum(columns, widestOf) + COLUMN_GAP * Math.max(0, columns.length - 1);
const widthOnLines = (tiles: Tile[], lines: number) => max(runsOf(tiles, lines), widthOfAll) ?? 0;

/** At this width they fill lines of about one length, so that none is left alone on the last. */
function evenWidth(tiles: Tile[], widest: number): number {
  let lines = Math.ceil(widthOfAll(tiles) / (widest + TILE_GAP));
  while (lines < tiles.length && widthOnLines(tiles, lines) > widest + TILE_GAP) lines++;
  return widthOnLines(tiles, lines);
}

/** The names in columns, and the width that they and the numbers below them share. */
interface Body {
  columns: Tile[][];
  width: number;
}

function freeBody(named: Tile[], bare: Tile[], narrowest: number, wording: Wording): Body {
  const { widest, longestColumn, flatness } = wording;
  const fitting = Math.max(1, Math.floor(widest / (widestOf(named) + COLUMN_GAP)));
  const columns = runsOf(named, Math.min(fitting, Math.ceil(named.length / longestColumn)));
  const oneLine = widthOfAll(bare);
  const block = Math.min(oneLine, Math.sqrt(flatness * LINE * oneLine), widest);
  return { columns, width: Math.max(narrowest, widthOfColumns(columns), block) };
}

/** The narrowest that keeps to this many lines, if any does. */
function bodyOnLines(named: Tile[], bare: Tile[], narrowest: number, lines: number) {
  const bodies = range(1, bare.length > 0 ? lines : lines + 1).map((ofNames): Body => {
    const columns = runsOf(named, Math.ceil(named.length / ofNames));
    const numbers = widthOnLines(bare, lines - ofNames);
    return { columns, width: Math.max(narrowest, widthOfColumns(columns), numbers) };
  });
  return least(bodies, ({ width }) => width);
}

/** The title, the numbers, and what the first library with a part is to the process. */
function oneLineBox(box: Box): Box {
  const left = PADDING + titleWidth(box) + 6;
  flow(box.tiles, { x: left, y: 3 }, left, Infinity);
  const x = left + widthOfAll(box.tiles) + 2;
  const part = box.group.members.find((each) => each.runtime)?.runtime?.kind;
  const badges =
    part && box.group.kind !== 'others' ? [{ ...badge('remark', part), x, y: 12 }] : [];
  return { ...box, badges, width: x + widthOfBadges(badges), height: HEADER + 2 };
}

function originBox(group: Group, wording: Wording): Box {
  const box = blank(group);
  const isBrief = !wording.isRoomy && group.members[0]?.number !== 0;
  if (isBrief && group.briefDetail) box.detail = shortened(group.briefDetail, LONGEST_TITLE);
  const { named, bare } = tilesOf(group, wording);
  box.tiles = [...named, ...bare];
  if (group.summary && named.length > 1) {
    Object.assign(box, { title: shortened(group.summary, LONGEST_TITLE), detail: '' });
  }
  if (named.length === 0 && bare.length <= MOST_INLINE) return oneLineBox(box);
  const top = HEADER + 3;
  const lines = Math.floor(((wording.heights.get(group) ?? 0) - top) / LINE);
  const { columns, width: needed } =
    bodyOnLines(named, bare, titleWidth(box), lines) ??
    freeBody(named, bare, titleWidth(box), wording);
  const inner = Math.ceil(needed);
  let x = PADDING;
  for (const column of columns) {
    const width = columns.length === 1 ? inner : widestOf(column);
    column.forEach((tile, line) => Object.assign(tile, { x, y: top + line * LINE, width }));
    x += width + COLUMN_GAP;
  }
  const below = top + (columns[0]?.length ?? 0) * LINE;
  const bottom = flow(bare, { x: PADDING, y: below }, PADDING, PADDING + evenWidth(bare, inner));
  return { ...box, hasHeader: true, width: inner + 2 * PADDING, height: bottom + 3 };
}

function libraryBox(group: Group, object: ObjectView, wording: Wording): Box {
  const { marks, isRoomy } = wording;
  const box = { ...blank(group), title: '', detail: '' };
  const badges = badgesOf(object, marks);
  if (!isRoomy) {
    const { runtime } = object;
    const part = runtime ? [badge('remark', runtime.role ?? runtime.kind)] : [];
    const tile = objectTile(object, marks, labelOf(object, group, wording), [...part, ...badges]);
    return {
      ...box,
      tiles: [{ ...tile, x: 4, y: 4 }],
      width: tile.width + 12,
      height: TILE_HEIGHT + 8,
    };
  }
  const tile = { ...objectTile(object, marks, shortened(object.label)), x: PADDING, y: PADDING };
  const texts = distinct([object.part ?? '', shortened(group.detail)]).filter(Boolean);
  const notes = texts.map((text, at) => ({
    text,
    isStrong: text === object.part,
    x: PADDING,
    y: PADDING + LINE + 14 + 17 * at,
  }));
  const y = PADDING + LINE + 17 * notes.length + 12;
  const placed = badges.map((each, at) => ({
    ...each,
    x: PADDING + widthOfBadges(badges.slice(0, at)),
    y,
  }));
  const inner = Math.max(
    tile.width,
    widthOfBadges(badges) - BADGE_GAP,
    ...notes.map(({ text }) => sansWidth(text, LABEL_SIZE)),
  );
  const height = y + (badges.length > 0 ? 15 : -3);
  return {
    ...box,
    tiles: [{ ...tile, width: inner }],
    notes,
    badges: placed,
    width: inner + 2 * PADDING,
    height,
  };
}

export function boxOf(group: Group, wording: Wording): Box {
  const [only] = group.members;
  return group.kind === 'library' && only
    ? libraryBox(group, only, wording)
    : originBox(group, wording);
}

/** It is as wide as it takes to keep to one line, within these bounds. */
export function floorBox(group: Group, wording: Wording, narrowest: number, widest: number): Box {
  const box = blank(group);
  const { named, bare } = tilesOf(group, wording);
  const tiles = [...named, ...bare];
  const start = { x: PADDING + sansWidth(box.title, BADGE_SIZE) + 12, y: 5 };
  const oneLine = start.x + widthOfAll(tiles) + 10 * named.length + PADDING;
  const width = Math.max(narrowest, Math.min(widest, oneLine));
  return { ...box, tiles, width, height: flow(tiles, start, PADDING, width - PADDING) + 4 };
}
