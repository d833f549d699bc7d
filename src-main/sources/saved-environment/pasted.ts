// Text as it comes out of a terminal or a job's log: with prompts, or a rank before each line.
import { stripVTControlCharacters } from 'node:util';
import { groupBy } from '../../base/collections.ts';

/** `srun -l` and Intel MPI's `-prepend-rank`, then Open MPI's `--tag-output`. */
const RANK = /^ *(\d+: |\[\d+\] |\[[\w@.-]+,\d+\]<stdout>: ?)/;
/** `$ `, `ann@login1:~/run$ `, `(base) [ann@login1 run]# `. */
const PROMPT =
  /^(\([\w./-]+\) )?(\$|\[[^\]=]{1,200}\] ?[$#%>]|[\w.-]{1,64}@[\w.-]{1,64}[^=$#%>]{0,200}[$#%>])( |$)/;

export interface Line {
  text: string;
  /** From 1, in the text as it was given. */
  number: number;
}

/** A command that was typed at a prompt, if any, and the lines that follow it. */
export interface Passage {
  command: Line | null;
  lines: Line[];
}

export function linesOf(text: string): Line[] {
  const lines = stripVTControlCharacters(text.replace(/^\ufeff/, '')).split(/\r\n?|[\n\0]/);
  return lines.map((line, index) => ({ text: line, number: index + 1 }));
}

export function passagesOf(lines: Line[]): Passage[] {
  const passages: Passage[] = [{ command: null, lines: [] }];
  for (const line of lines) {
    const prompt = PROMPT.exec(line.text)?.[0];
    if (prompt === undefined) passages.at(-1)?.lines.push(line);
    else passages.push({ command: { ...line, text: line.text.slice(prompt.length) }, lines: [] });
  }
  return passages;
}

/** The lines of each rank, without its label, lowest rank first. One group if there are no labels. */
export function byRank(lines: Line[]): Line[][] {
  const labelled = lines.flatMap((line) => {
    const [whole, label] = RANK.exec(line.text) ?? [];
    return whole && label
      ? [{ label, line: { ...line, text: line.text.slice(whole.length) } }]
      : [];
  });
  if (labelled.length * 2 <= lines.filter(({ text }) => text.trim() !== '').length) return [lines];
  return [...groupBy(labelled, ({ label }) => label)]
    .sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1))
    .map(([, own]) => own.map(({ line }) => line));
}
