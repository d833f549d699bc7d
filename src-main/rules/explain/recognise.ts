// From the text that a user has to the rules that can cause it, by their `errorTexts`.
import { cached, distinct } from '../../base/collections.ts';
import type { TextMatch } from '../../model/explanation.ts';
import { RULES } from '../registry.ts';
import { distinctLines, unwrapped, type LogLine } from './log-lines.ts';

const LINES_KEPT = 5;
const MOST_LINES_UNWRAPPED = 200;
const CRASH = /Segmentation fault|SIGSEGV|signal 11\b|core dumped|Illegal instruction|SIGILL/i;

/** The innermost frames of a Python traceback name the package whose import failed. */
const PACKAGE_FRAME = /File "?(\/\S*\/(?:site|dist)-packages\/\w+)\//;
const LIBRARY_PATH = /(?<![^\s'"`(:])\/[^\s'"`():]+\.so(?:\.\d+)*(?=:)/;

export interface Recognised {
  matches: TextMatch[];
  /** Libraries and Python packages that the text blames, by absolute path, the likeliest first. */
  suspects: string[];
  mentionsCrash: boolean;
}

/** A name as a pattern caught it may still have a quote or a full stop on it. */
const bare = (name: string | undefined) => name?.replace(/^['"`‘]|['"’.,:]+$/g, '') || [];

function matchesIn(lines: LogLine[]): TextMatch[] {
  const matches = new Map<string, TextMatch>();
  for (const { number, text, count } of lines) {
    for (const { id: rule, errorTexts = [], meaning = null } of RULES) {
      const hits = errorTexts.flatMap((pattern) =>
        pattern.test(text) ? [text.match(pattern)] : [],
      );
      if (hits.length === 0) continue;
      const empty = { rule, symbols: [], libraries: [], gpus: [], lines: [], count: 0, meaning };
      const match = cached(matches, rule, (): TextMatch => empty);
      const caught = (group: string) => hits.flatMap((hit) => bare(hit?.groups?.[group]));
      match.symbols.push(...caught('symbol'));
      match.libraries.push(...caught('library'));
      match.gpus.push(...caught('gpu'));
      match.count += count;
      if (match.lines.length < LINES_KEPT) match.lines.push({ number, text });
    }
  }
  return [...matches.values()].map((match) => ({
    ...match,
    symbols: distinct(match.symbols),
    libraries: distinct(match.libraries),
    gpus: distinct(match.gpus),
  }));
}

export function recognise(log: string): Recognised {
  const lines = distinctLines(log);
  const plain = matchesIn(lines);
  const mayBeWrapped = plain.length === 0 && lines.length <= MOST_LINES_UNWRAPPED;
  const matches = mayBeWrapped
    ? matchesIn(unwrapped(lines)).map((match) => ({
        ...match,
        lines: match.lines.slice(-1),
        count: 1,
      }))
    : plain;
  const blamed = matches.flatMap((match) =>
    match.lines.flatMap(({ text }) => LIBRARY_PATH.exec(text)?.[0] ?? []),
  );
  const packages = lines.flatMap(({ text }) => PACKAGE_FRAME.exec(text)?.[1] ?? []);
  return {
    matches,
    suspects: distinct([...blamed, ...packages.reverse()]),
    mentionsCrash: lines.some(({ text }) => CRASH.test(text)),
  };
}
