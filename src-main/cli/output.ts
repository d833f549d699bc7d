import { printable } from '../base/text.ts';

/** The one object of a `--json` run. */
export function printJson(fields: object): void {
  process.stdout.write(`${JSON.stringify({ schema: 1, ...fields })}\n`);
}

/** Each string is one line, with any control character spelled out. */
export function printLines(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${printable(line)}\n`).join(''));
}

/** Progress and remarks go to stderr, so that stdout holds the answer alone. */
export function remark(text: string): void {
  process.stderr.write(`linkscope: ${printable(text)}\n`);
}
