// People paste the output of other tools into a ticket. A reader finds what is wrong in one kind.
import type { SymptomKind } from '../../../model/explanation.ts';
import type { LogLine } from '../log-lines.ts';
import type { Lead, Mention, Message } from '../messages/message.ts';
import type { Sighting } from '../sighting.ts';

/** What else the ticket says. */
export interface Context {
  symptoms: SymptomKind[];
  /** The symbols that its messages call undefined. */
  undefinedSymbols: string[];
}

export interface Reader {
  /** It is given the lines that hold one of these. */
  keywords: string[];
  read(lines: LogLine[], context: Context): Sighting[];
}

/** A pasted listing does not prove a failure, so a note that it fits is only a suspect. */
export function seenIn(
  lines: LogLine[],
  facts: { id: string; meaning: string; leads: Lead[]; mention?: Mention },
): Sighting {
  const { mention = {}, ...rest } = facts;
  const message: Message = { ...rest, texts: [], hasOtherCauses: true };
  return { message, mentions: [mention], lines, count: lines.length };
}
