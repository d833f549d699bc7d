// "cannot find -lfoo", or a file that is there and cannot be linked. The linker stops before it
// looks at any symbol.
import { basename } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { LinkCause } from '../../model/causes/link.ts';
import type { Fix } from '../../model/fix.ts';
import { LINKER_NAMES, type InputContent, type Link, type LinkInput } from '../../model/link.ts';
import { variableOf } from '../../sources/link/command/programs.ts';
import { doubtsAbout, isBadInput } from '../../sources/link/doubts.ts';
import { fileNamesOf } from '../../sources/link/find-inputs.ts';
import type { Draft } from '../rule.ts';
import { causedBy } from './causes.ts';
import { completed } from './completion.ts';
import { aboutCopies } from './copies.ts';
import { rewritten } from './edits.ts';
import type { LinkRuleInput } from './input.ts';
import { copiesOf, ownPieceOf, replacementsOf, versionedCopies } from './replacements.ts';
import { lineFix } from './wording.ts';

const CMAKE =
  'In CMake, link an imported target or the full path from find_library in place of a bare name.';

function* fixesFor(input: LinkRuleInput, missing: LinkInput): Generator<Fix> {
  const { link } = input;
  const { spelling } = missing;
  const piece = ownPieceOf(link, missing);
  if (piece === null) return;
  for (const edit of replacementsOf(input, missing))
    yield lineFix(link, completed(input, edit), CMAKE);
  if (!spelling.startsWith('-l')) return;
  // Several libraries that are nowhere to be found can only be dropped together.
  const dropped = link.inputs.filter(
    (each) =>
      each === missing ||
      (isBadInput(each) &&
        each.spelling.startsWith('-l') &&
        replacementsOf(input, each).next().done),
  );
  const pieces = dropped.map((each) => ownPieceOf(link, each));
  const words = rewritten(link, (each) => (pieces.includes(each) ? [] : undefined));
  const rest = input.under(words);
  const without = rest.link;
  if (without.unseen.length > 0 || without.inputs.some(isBadInput)) return;
  if (without.unresolved.length > causedBy(rest, 'order').length) return;
  const names = distinct(dropped.map((each) => each.spelling));
  yield lineFix(
    link,
    completed(input, { words, steps: [`drop ${listed(names)}`] }),
    `No symbol of the link needs ${names.length > 1 ? 'them' : 'it'}.`,
  );
}

function notFound(link: Link, { spelling, script, passedOver, foundAt }: LinkInput) {
  const isSearched = spelling.startsWith('-l');
  const absent = link.settings.folders.filter(
    ({ path, isUsers }) =>
      isUsers && path.startsWith('/') && link.machine.locate(path).kind === 'absent',
  );
  const versioned = isSearched ? versionedCopies(link, spelling) : [];
  const [name = ''] = fileNamesOf(spelling);
  const denied = link.searchFolders.filter(
    (folder) => link.machine.locate(`${folder}/${name}`).kind === 'denied',
  );
  const existing = link.searchFolders.filter(
    (folder) => link.machine.locate(folder).kind === 'directory' && !denied.includes(folder),
  );
  const searched = [
    ...denied.map((folder) => `${folder} may not be searched: permission denied`),
    `looked for ${fileNamesOf(spelling).join(' or ')} in ${listed(existing, 5)}`,
    ...(variableOf(link.command, 'LIBRARY_PATH') || link.command.driver
      ? []
      : ['LIBRARY_PATH is not set here: if the build runs with modules loaded, load them first']),
    ...absent.map(({ path }) => `-L${path} names no folder`),
    ...passedOver.map(
      ({ path, reason }) =>
        `${path} is passed over: ${reason === 'other machine' ? 'it is for another machine' : reason}`,
    ),
    ...versioned
      .slice(0, 1)
      .map(
        (path) =>
          `${path} is there, but -l wants the link without a version, which the development package brings`,
      ),
  ];
  const wantsArchive = passedOver.some(({ reason }) => reason === '-Bstatic is on');
  const advice = wantsArchive
    ? 'Install its static library, or link it as a shared one.'
    : 'Give its folder with -L, or install its development package.';
  const ifDenied = denied.length > 0 ? `If it is in ${listed(denied)}, ask for access. ` : '';
  return {
    message: isSearched ? `${spelling} finds no library` : `${foundAt} does not exist`,
    symptom: `${LINKER_NAMES[link.settings.linker]} stops: "cannot find ${spelling}".`,
    evidence: [
      ...(isSearched ? searched : []),
      ...(script ? [`the script ${script} names it`] : []),
    ],
    fix: isSearched
      ? `${ifDenied}${advice} ${CMAKE}`
      : 'Correct the path, or build the file first.',
  };
}

function unusable(
  link: Link,
  { foundAt }: LinkInput,
  { reason, lacksIndex, isMarked }: InputContent & { kind: 'unusable' },
) {
  if (isMarked) {
    return {
      message: `${basename(foundAt)} ${reason}`,
      symptom: 'The link stops, since the mark is taken for a part of the first word.',
      evidence: [],
      fix: 'Save it as UTF-8 without the mark.',
    };
  }
  return {
    message: `${basename(foundAt)} ${reason}`,
    symptom: `${LINKER_NAMES[link.settings.linker]} stops at this file.`,
    evidence: [],
    fix: lacksIndex
      ? 'Run ranlib on it, or make it with `ar rcs`.'
      : 'Build it again for this link, or name the right file.',
  };
}

export function checkInputs(input: LinkRuleInput): Draft<LinkCause>[] {
  const { link } = input;
  const bad = link.inputs.filter(isBadInput);
  return [...groupBy(bad, ({ foundAt }) => foundAt).values()].flatMap(([first]) => {
    if (!first) return [];
    const { content, spelling, path, passedOver } = first;
    const isSearched = spelling.startsWith('-l') && content.kind === 'missing';
    const words =
      content.kind === 'unusable' ? unusable(link, first, content) : notFound(link, first);
    const copies = isSearched ? copiesOf(input, first) : [];
    const { evidence = [], fix = words.fix } = copies.length > 1 ? aboutCopies(copies) : {};
    return {
      ...words,
      evidence: [...words.evidence, ...evidence],
      fix,
      unsettledBy: doubtsAbout(first, link.doubts),
      severity: 'error',
      certainty: 'certain',
      cause: {
        kind: content.kind === 'unusable' ? 'input-unusable' : 'input-not-found',
        output: link.settings.output,
        spelling,
      },
      commands: [],
      symbols: [],
      libraries: [isSearched ? spelling : basename(spelling)],
      objects: [
        link.settings.output,
        ...(isSearched ? passedOver.map((each) => each.path) : [path]),
      ],
      fixes: () => fixesFor(input, first),
    };
  });
}
