// One change often requires another: an added archive has needs of its own. A corrected line goes
// on until order and missing libraries are settled, and the program finds its libraries.
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { Link } from '../../model/link.ts';
import { isBadInput } from '../../sources/link/doubts.ts';
import { causedBy } from './causes.ts';
import { appended, pieceText, type Edit } from './edits.ts';
import { DEVICE_LINK_OBJECT, withDeviceLinkObject, type LinkRuleInput } from './input.ts';
import { reordered } from './reorder.ts';
import { replacementsOf } from './replacements.ts';
import { withRunPath } from './run-path.ts';

const MOST_ROUNDS = 8;

export function withMissingLibraries(input: LinkRuleInput): Edit {
  const providers = causedBy(input, 'library').map(({ cause }) => cause.provider);
  const driver = providers.find((each) => each.driver)?.driver;
  const named = providers.filter((each) => !driver || each.driver !== driver || each.isDriversFlag);
  const added = distinct(named.map(({ word }) => word));
  const [program = '', ...rest] = appended(input.link, added);
  return {
    words: [driver ?? program, ...rest],
    steps: [
      ...(driver ? [`link with ${driver}`] : []),
      ...(added.length > 0 ? [`add ${listed(added)}`] : []),
    ],
  };
}

/** Works where a library cannot be moved: it is the driver's, or shares a word with others. */
export function withLibrariesRepeated(input: LinkRuleInput): Edit {
  const { link } = input;
  const passed = distinct(causedBy(input, 'order').map(({ cause }) => cause.input));
  const words = distinct(
    passed.map(({ spelling, foundAt, script, mode }) =>
      script || mode.staticOnly ? foundAt : spelling,
    ),
  );
  const names = passed.map(({ piece, spelling }) =>
    piece === null ? spelling : pieceText(link, piece),
  );
  return {
    words: appended(link, words),
    steps: [`name ${listed(distinct(names))} again at the end`],
  };
}

function nextEdit(input: LinkRuleInput, original: Link): Edit | null {
  const bad = input.link.inputs.find(isBadInput);
  if (bad) return replacementsOf(input, bad).next().value ?? null;
  if (causedBy(input, 'order').length > 0) {
    const edit = reordered(input.link);
    return edit.steps.length > 0 ? edit : withLibrariesRepeated(input);
  }
  const lacking = causedBy(input, 'library');
  if (lacking.length === 0) return withRunPath(input, original);
  return lacking.some(({ cause }) => cause.provider.copies) ? null : withMissingLibraries(input);
}

export function completed(input: LinkRuleInput, first: Edit): Edit {
  let edit = first;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const next = nextEdit(input.under(edit.words), input.link);
    if (!next || next.steps.every((step) => edit.steps.includes(step))) break;
    // The prediction leaves out the device link's object, so an edited line must get it back.
    const words = edit.words.includes(DEVICE_LINK_OBJECT)
      ? withDeviceLinkObject(next.words)
      : next.words;
    edit = { words, steps: distinct([...edit.steps, ...next.steps]) };
  }
  return edit;
}
