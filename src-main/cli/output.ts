import { styleText } from 'node:util';
import { printable } from '../base/text.ts';
import { incompleteness, type Incompleteness } from '../base/unseen.ts';
import { incompleteLines } from '../report/text/incomplete.ts';
import type { Line, Styled } from '../report/text/layout.ts';
import { setExitCode } from './exit-code.ts';
import { pauseWaiting, stopWaiting } from './waiting.ts';

/** For text whose own format has made it safe, such as JSON or Markdown. */
export function printText(text: string, encoding: BufferEncoding = 'utf8'): void {
  stopWaiting();
  process.stdout.write(text, encoding);
}

/** JSON allows these in a string as they are, and a terminal would obey them. */
const LEFT_RAW_BY_JSON = /[\x7f-\x9f\p{Bidi_Control}]/gu;

/** Nearly every answer is, which is much quicker to tell than to search, and quicker to write. */
const isPlainAscii = (json: string) =>
  Buffer.byteLength(json) === json.length && !json.includes('\x7f');

function escaped(json: string): string {
  return json.replace(
    LEFT_RAW_BY_JSON,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function jsonText(value: object): string {
  const json = JSON.stringify(value);
  return isPlainAscii(json) ? json : escaped(json);
}

export function printAsJson(value: object, indent?: number): void {
  const json = JSON.stringify(value, null, indent);
  if (isPlainAscii(json)) printText(json, 'ascii');
  else printText(escaped(json));
  // Joining the two would copy megabytes.
  printText('\n');
}

/** The one object of a `--json` run. */
export function printJson(fields: object): void {
  printAsJson({ schema: 1, ...fields });
}

/** `styleText` leaves the colour out unless standard output is a terminal that may have it. */
function rendered(part: string | Styled): string {
  if (typeof part === 'string') return printable(part);
  return styleText(part.styles, printable(part.text), { stream: process.stdout });
}

/** Any control character in a line is spelled out. */
export function printLines(lines: Line[]): void {
  printText(lines.map((line) => `${[line].flat().map(rendered).join('')}\n`).join(''));
}

/** An answer that holds no findings, with what it could not see, and the exit code for that. */
export function printAnswer(
  { unseen }: Pick<Incompleteness, 'unseen'>,
  isJson: boolean | undefined,
  forms: { json(): object; text(): string[] },
): void {
  setExitCode({ unseen });
  const gaps = incompleteness(unseen);
  if (isJson) printJson({ ...forms.json(), ...gaps });
  else printLines([...forms.text(), ...incompleteLines(gaps)]);
}

/** Progress and remarks go to stderr, so that stdout holds the answer alone. */
export function remark(text: string): void {
  pauseWaiting();
  process.stderr.write(`linkscope: ${printable(text)}\n`);
}
