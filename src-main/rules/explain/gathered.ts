// One pass over a text: the messages in it, and the lines that others want. A job may print one
// message millions of times, so in a long log a line that is like an earlier one is only counted.
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { KeywordSearch } from './keyword-search.ts';
import { forEachHit, kept, type Hit, type LogLine } from './log-lines.ts';
import type { Mention, Message } from './messages/message.ts';
import type { Sighting } from './sighting.ts';
import { templateOf, type Template } from './template.ts';

const LINES_KEPT = 5;
const MOST_MENTIONS = 500;
const MOST_LINES_COLLECTED = 3000;
/** Work is counted in characters that a pattern is tried on. Up to here, every line is read. */
const FREE_WORK = 2e6;
/** After that, this many of the lines that have the same keywords, if they differ in more than numbers. */
const READS_OF_A_KIND = 1000;
/** Above this much work only the first line of each kind is read, and above twice as much none is. */
const MUCH_WORK = 10e6;
/** What the rest of reading a line costs, for each wording that is looked at. */
const WORK_OF_A_WORDING = 40;

/** Something that wants the lines with one of its keywords. */
export type Collector = { keywords?: string[] };

interface Wording {
  message: Message;
  template: Template;
  /** Its position among all wordings. Of a message's wordings, the first that fits is taken. */
  order: number;
}

interface Vocabulary {
  keywords: string[];
  search: KeywordSearch;
  /** The rest is by the number of a keyword. This says whether a line with it is of interest. */
  leads: boolean[];
  wordingsWith: Wording[][];
  collectorsWith: Collector[][];
}

export function vocabularyOf(messages: Message[], collectors: Collector[]): Vocabulary {
  const wordings = messages
    .flatMap((message) => message.texts.map((text) => ({ message, template: templateOf(text) })))
    .map((wording, order) => ({ ...wording, order }));
  const keywords = distinct([
    ...wordings.flatMap(({ template }) => template.keywords),
    ...collectors.flatMap((collector) => collector.keywords ?? []),
  ]);
  const byLongest = groupBy(wordings, ({ template }) => template.keywords[0]);
  const wordingsWith = keywords.map((keyword) => byLongest.get(keyword) ?? []);
  const collectorsWith = keywords.map((keyword) =>
    collectors.filter((collector) => collector.keywords?.includes(keyword)),
  );
  const leads = keywords.map((_, at) =>
    Boolean(wordingsWith[at]?.length || collectorsWith[at]?.length),
  );
  return { keywords, search: new KeywordSearch(keywords), leads, wordingsWith, collectorsWith };
}

function namesIn(line: string, { pattern }: Template): Mention | null {
  const hit = pattern().exec(line);
  if (!hit) return null;
  const mention: Record<string, string> = {};
  for (const [group, name] of Object.entries(hit.groups ?? {})) {
    mention[group] = name.endsWith('.') ? name.slice(0, -1) : name;
  }
  return mention;
}

function fits(mention: Mention, { where = {} }: Message): boolean {
  const names: Partial<Record<string, string>> = mention;
  return Object.entries(where).every(
    ([group, wanted]) => names[group] === undefined || wanted.test(names[group]),
  );
}

/** Each message of a line, with the names in the first of its wordings that the line has. */
function messagesIn(line: string, wordings: Wording[]): [Message, Mention][] {
  // Many messages share a wording, and differ in the names or the number that they take.
  const tried = new Map<Template, Mention | null>();
  const found = new Map<Message, Mention>();
  for (const { message, template } of wordings) {
    if (found.has(message) || message.inLine?.test(line) === false) continue;
    const mention = cached(tried, template, () => namesIn(line, template));
    if (mention && fits(mention, message)) found.set(message, mention);
  }
  const refined = [...found.keys()].flatMap(({ refines = [] }) => refines);
  return [...found].filter(([{ id }]) => !refined.includes(id));
}

/** The lines that have the same keywords. */
interface Kind {
  /** The wordings whose keywords are all in these lines. */
  wordings: Wording[];
  patterns: number;
  reads: number;
  /** What the last one that was read held. */
  held: Sighting[];
}

const NOTHING: Sighting[] = [];

export class Gathered {
  readonly sightings = new Map<Message, Sighting>();
  /** Some lines were only counted, though they differ from those that were read in more than numbers. */
  isSkimmed = false;
  readonly #vocabulary: Vocabulary;
  readonly #lines = new Map<Collector, LogLine[]>();
  readonly #mentioned = new Set<string>();
  readonly #kinds = new Map<number, Kind>();
  readonly #shapes = new Map<number, Sighting[]>();
  #work = 0;

  constructor(vocabulary: Vocabulary, pieces: Iterable<string>) {
    this.#vocabulary = vocabulary;
    forEachHit(vocabulary.search, vocabulary.leads, pieces, (hit) => {
      this.#collect(hit);
      for (const sighting of this.#heldBy(hit)) sighting.count++;
    });
  }

  linesFor(collector: Collector): LogLine[] {
    return cached(this.#lines, collector, () => []);
  }

  #collect(hit: Hit): void {
    let line: LogLine | undefined;
    for (const keyword of hit.keywords) {
      for (const collector of this.#vocabulary.collectorsWith[keyword] ?? []) {
        const lines = this.linesFor(collector);
        if (lines.length >= MOST_LINES_COLLECTED || (line && lines.at(-1) === line)) continue;
        lines.push((line ??= kept(hit.line)));
      }
    }
  }

  #newKind(hit: Hit): Kind {
    const { keywords, wordingsWith } = this.#vocabulary;
    const present = new Set(hit.keywords.map((at) => keywords[at]));
    const candidates = hit.keywords.flatMap((at) => wordingsWith[at] ?? []);
    this.#work += WORK_OF_A_WORDING * (candidates.length + 1);
    const wordings = candidates
      .filter(({ template }) => template.keywords.every((each) => present.has(each)))
      .sort((a, b) => a.order - b.order);
    const patterns = distinct(wordings.map(({ template }) => template)).length;
    return { wordings, patterns, reads: 0, held: NOTHING };
  }

  #kindOf(hit: Hit): Kind | undefined {
    let kind = this.#kinds.get(hit.kind);
    if (!kind && this.#work < 2 * MUCH_WORK) this.#kinds.set(hit.kind, (kind = this.#newKind(hit)));
    return kind;
  }

  #heldBy(hit: Hit): Sighting[] {
    const kind = this.#kindOf(hit);
    if (kind?.patterns === 0) return NOTHING;
    if (kind && (this.#work < FREE_WORK || kind.reads === 0)) return this.#read(hit, kind);
    const known = this.#shapes.get(hit.shape);
    if (known) return known;
    if (kind && kind.reads < READS_OF_A_KIND && this.#work < MUCH_WORK)
      return this.#read(hit, kind);
    this.isSkimmed = true;
    return kind?.held ?? NOTHING;
  }

  #read(hit: Hit, kind: Kind): Sighting[] {
    const { line } = hit;
    // Lines that were read before the first limit do not count against their kind's limit.
    kind.reads = this.#work < FREE_WORK ? 1 : kind.reads + 1;
    this.#work += line.text.length * kind.patterns + WORK_OF_A_WORDING * kind.wordings.length;
    kind.held = messagesIn(line.text, kind.wordings).map(([message, mention]) =>
      this.#note(message, mention, line),
    );
    this.#shapes.set(hit.shape, kind.held);
    return kind.held;
  }

  #note(message: Message, mention: Mention, line: LogLine): Sighting {
    const empty = () => ({ message, mentions: [], lines: [], count: 0 });
    const sighting: Sighting = cached(this.sightings, message, empty);
    const { lines, mentions } = sighting;
    if (lines.length < LINES_KEPT && lines.every(({ text }) => text !== line.text)) {
      lines.push(kept(line));
    }
    if (mentions.length < MOST_MENTIONS) {
      const key = JSON.stringify([message.id, mention]);
      if (!this.#mentioned.has(key)) mentions.push(kept(mention));
      this.#mentioned.add(key);
    }
    return sighting;
  }
}
