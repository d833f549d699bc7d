// A job log as lines that a rule's patterns can be tried on: without colours, and without what
// launchers, loggers and mail programs put in front.
import { stripVTControlCharacters } from 'node:util';

/** A mangled name can be long, but a pattern's time may grow with the square of a line. */
const LONGEST_LINE = 3000;

const PREFIXES = [
  /[>|]+/, // a quoted mail
  /\[\d+,\d+\]<std(?:err|out)>:/, // Open MPI's --tag-output
  /\[(?:[\w.@-]{1,64}[:,])?\d+\]:?/, // MPICH's -l, and Open MPI's [host:pid]
  /\[(?:rank|default)\d+\]:/, // PyTorch
  /(?:[\w.-]{1,64} )?\d+:(?= )/, // srun -l, and PALS with its host name
  /\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]?:?/,
];
const PREFIX = new RegExp(`^(?:\\s*(?:${PREFIXES.map(({ source }) => source).join('|')})){0,6}`);

export interface LogLine {
  /** Of its first appearance, from 1. */
  number: number;
  text: string;
  count: number;
}

/** Each distinct line once. A long one keeps its two ends, where messages stand. */
export function distinctLines(log: string): LogLine[] {
  const lines = new Map<string, LogLine>();
  for (const [index, raw] of log.split(/\r\n?|\n/).entries()) {
    const half = LONGEST_LINE / 2;
    const short = raw.length > LONGEST_LINE ? `${raw.slice(0, half)} ${raw.slice(-half)}` : raw;
    const plain = short.includes('\x1b') ? stripVTControlCharacters(short) : short;
    // Web forms and mail programs turn spaces into no-break spaces.
    const text = plain.replaceAll('\u00a0', ' ').replace(PREFIX, '').trim();
    const known = lines.get(text);
    if (known) known.count++;
    else if (text) lines.set(text, { number: index + 1, text, count: 1 });
  }
  return [...lines.values()];
}

/** Each line with the two after it, for a message that a mail program or a terminal has wrapped. */
export function unwrapped(lines: LogLine[]): LogLine[] {
  return lines.map((line, at) => ({
    ...line,
    text: lines
      .slice(at, at + 3)
      .map(({ text }) => text)
      .join(' '),
  }));
}
