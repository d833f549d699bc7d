import { cached } from '../../../base/collections.ts';
import { printable } from '../../../base/text.ts';

/** Names are monospace, so text is measured without a page and alike in every viewer. */
export const FONT = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace";
const CHARACTER_EMS = 0.605;
const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f300}-\u{3ffff}]/gu;

export const LABEL_SIZE = 12;
export const BADGE_SIZE = 11;
export const LONGEST_LABEL = 30;
/** Of each step down, among libraries that are stacked in one column. */
export const INDENT = 16;
export const ROW = 22;
export const BOX_HEIGHT = 18;
export const BOX_PADDING = 6;
/** Left of every column, for the lines that lead into it. */
export const GUTTER = 40;

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rectangle = Point & Size;

export function textWidth(text: string, size: number): number {
  const cells = [...text].length + (text.match(DOUBLE_WIDTH)?.length ?? 0);
  return Math.ceil(cells * size * CHARACTER_EMS);
}

export const SANS =
  "Inter, 'Noto Sans', 'Liberation Sans', Helvetica, Arial, 'DejaVu Sans', sans-serif";

/** Of DejaVu Sans, the widest face in `SANS`, so text fits in any of them. The rest are 0.64. */
const SANS_EMS: [characters: RegExp, ems: number][] = [
  [/[ijl.,:;'|·/ ]/, 0.32],
  [/[ftr()IJ-]/, 0.4],
  [/[sczx_*]/, 0.55],
  [/[mMW%@…]/, 0.98],
  [/[wA-Z+]/, 0.76],
];
const BOLD_WIDENING = 1.13;

const emsByCharacter = new Map<string, number>();
const emsOf = (character: string) =>
  SANS_EMS.find(([characters]) => characters.test(character))?.[1] ?? 0.64;

export function sansWidth(text: string, size: number, isBold = false): number {
  let ems = (text.match(DOUBLE_WIDTH)?.length ?? 0) * 0.4;
  for (const character of text) ems += cached(emsByCharacter, character, emsOf);
  return Math.ceil(ems * size * (isBold ? BOLD_WIDENING : 1));
}

/** Text from a file, with nothing left in it that XML forbids or that reorders a line. */
export function drawable(text: string): string {
  return printable(text).replace(/[\ufffe\uffff]/g, '\ufffd');
}

/** Shortened in the middle, since library names differ at both ends. */
export function shortened(text: string, most = LONGEST_LABEL): string {
  const characters = [...drawable(text)];
  if (characters.length <= most) return characters.join('');
  const tail = Math.floor((most - 1) / 2);
  return [...characters.slice(0, most - 1 - tail), '…', ...characters.slice(-tail)].join('');
}

/** Breaks at spaces where it can, and inside a word that is longer than a line. */
export function wrapped(text: string, width: number, size: number, widthOf = textWidth): string[] {
  const lines: string[] = [];
  let line = '';
  for (const character of drawable(text)) {
    if (widthOf(line + character, size) > width) {
      const space = character === ' ' ? line.length : line.lastIndexOf(' ');
      const end = space > line.length / 2 ? space : line.length;
      lines.push(line.slice(0, end));
      line = line.slice(end);
    }
    line = (line + character).trimStart();
  }
  return [...lines, line];
}
