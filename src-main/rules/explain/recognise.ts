// From the text that a user has to the messages, listings and symptoms in it.
import { distinct, lazy } from '../../base/collections.ts';
import type { Target } from '../../model/environment.ts';
import type { SymptomKind, TextMatch } from '../../model/explanation.ts';
import { Gathered, vocabularyOf, type Collector } from './gathered.ts';
import { kept, plainText, withoutPrefix, type LogLine } from './log-lines.ts';
import { MESSAGES } from './messages/all.ts';
import { LINKER_MESSAGES } from './messages/linkers.ts';
import { isTelling } from './messages/message.ts';
import { GPU_NODE, targetIn } from './pasted/gpu-node.ts';
import { LINK_LINES } from './pasted/link-lines.ts';
import { LOAD_ORDER } from './pasted/load-order.ts';
import type { Reader } from './pasted/reader.ts';
import { SYMBOL_ROWS } from './pasted/symbol-rows.ts';
import { matchesOf, type Sighting } from './sighting.ts';
import { SYMPTOM_WORDS } from './symptom-words.ts';
import { SYMPTOMS, SYMPTOM_KINDS } from './symptoms.ts';

/** A person's own words, and a message that a mail program has wrapped, are looked for in this much. */
const LONGEST_PROSE = 1 << 16;

/** The innermost frames of a Python traceback name the package whose import failed. */
const PACKAGE_FRAME = /File "?(\/\S*\/(?:site|dist)-packages\/\w+)\//;
const LIBRARY_PATH = /(?<![^\s'"`(:])\/[^\s'"`():]+\.so(?:\.\d+)*(?=[:'")]| with error)/g;
const FRAMES = { keywords: ['-packages/'] };

const READERS: Reader[] = [LOAD_ORDER, LINK_LINES, SYMBOL_ROWS, GPU_NODE];

export interface Recognised {
  /** In the order of the text. */
  sightings: Sighting[];
  matches: TextMatch[];
  symptoms: SymptomKind[];
  /** The start of the text, without the lines of known messages. */
  words: string;
  /** Libraries and Python packages that the text blames, by absolute path, the likeliest first. */
  blamed: string[];
  /** The GPU and driver that it names. */
  target: Target;
  /** It has so many messages that not all of their lines were read. */
  isSkimmed: boolean;
  /** It has nothing but white space. */
  isEmpty: boolean;
}

const COLLECTORS: Collector[] = [...READERS, FRAMES, ...Object.values(SYMPTOMS)];
const vocabulary = lazy(() => vocabularyOf(MESSAGES, COLLECTORS));

/** The messages that show only when each line is joined to the two after it. */
function wrappedMessages(prose: string): Sighting[] {
  const lines = prose.split('\n').map(withoutPrefix);
  const joined = lines.map((_, at) => lines.slice(at, at + 3).join(' '));
  return [...new Gathered(vocabulary(), [joined.join('\n')]).sightings.values()].map(
    (sighting) => ({
      ...sighting,
      lines: sighting.lines.slice(-1),
      count: 1,
    }),
  );
}

const hasTelling = (all: Sighting[]) => all.some(({ message }) => isTelling(message));

/** Without the messages that only follow from another, or say less than it. */
function withoutEffects(all: Sighting[]): Sighting[] {
  const effects = all.flatMap(({ message }) => message.effects ?? []);
  const dropsVague = hasTelling(all);
  return all.filter(
    ({ message }) => !effects.includes(message.id) && !(dropsVague && message.isVague),
  );
}

/** A message may speak of wrong results or a hang that nobody saw. */
function ownWords(prose: string, messages: Sighting[]): string {
  const lines = prose.split('\n');
  const quoted = new Set(messages.flatMap(({ lines }) => lines).map(({ number }) => number));
  return lines.length === 1 ? prose : lines.filter((_, at) => !quoted.has(at + 1)).join('\n');
}

/** A crash after a fatal message is its effect. Beside a linker's error, "link order" is about that. */
function isRuledOut(kind: SymptomKind, seen: Sighting[]): boolean {
  if (kind === 'crash') return seen.some(({ message }) => message.isFatal);
  return kind === 'load-order' && seen.some(({ message }) => LINKER_MESSAGES.includes(message));
}

function blamedIn(sightings: Sighting[], frames: LogLine[]): string[] {
  const libraries = sightings
    .flatMap(({ lines }) => lines)
    .flatMap(({ text }) => text.match(LIBRARY_PATH) ?? []);
  const packages = frames.flatMap(({ text }) => PACKAGE_FRAME.exec(text)?.[1] ?? []);
  return distinct([...libraries, ...packages.reverse()]);
}

/** `pieces` are the parts of one text, cut anywhere. */
export function recognise(pieces: Iterable<string>): Recognised {
  let start = '';
  function* keepingStart() {
    for (const piece of pieces) {
      start += kept(piece.slice(0, LONGEST_PROSE - start.length));
      yield piece;
    }
  }
  const gathered = new Gathered(vocabulary(), keepingStart());
  const prose = plainText(start);
  const plain = [...gathered.sightings.values()];
  const wrapped = hasTelling(plain) ? [] : wrappedMessages(prose);
  const seen = withoutEffects([
    ...plain,
    ...wrapped.filter(({ message }) => !gathered.sightings.has(message)),
  ]);
  const words = ownWords(prose, plain);
  const crashIsEffect = isRuledOut('crash', seen);
  const messages = seen.filter(({ message }) => !crashIsEffect || message.shows !== 'crash');
  const symptoms = SYMPTOM_KINDS.filter((kind) => !isRuledOut(kind, seen)).filter(
    (kind) =>
      messages.some(({ message }) => message.shows === kind) ||
      gathered.linesFor(SYMPTOMS[kind]).length > 0 ||
      SYMPTOM_WORDS[kind].test(words),
  );
  const undefinedSymbols = messages.flatMap(({ mentions }) =>
    mentions.flatMap(({ symbol }) => symbol ?? []),
  );
  const listings = READERS.flatMap((reader) =>
    reader.read(gathered.linesFor(reader), { symptoms, undefinedSymbols }),
  );
  const firstLine = ({ lines }: Sighting) => lines[0]?.number ?? 0;
  const sightings = [...messages, ...listings].sort((a, b) => firstLine(a) - firstLine(b));
  const matches = sightings.flatMap(matchesOf);
  const { gpu, driver } = targetIn(gathered.linesFor(GPU_NODE));
  return {
    sightings,
    matches,
    symptoms,
    words,
    isSkimmed: gathered.isSkimmed,
    isEmpty: start.length < LONGEST_PROSE && start.trim() === '',
    blamed: blamedIn(messages, gathered.linesFor(FRAMES)),
    target: { gpu: matches.flatMap(({ gpus }) => gpus)[0] ?? gpu, driver },
  };
}
