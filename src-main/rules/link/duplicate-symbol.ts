// "multiple definition": two object files of the link define one symbol, and neither is weak.
import { distinct, groupBy } from '../../base/collections.ts';
import { STT } from '../../formats/elf/constants.ts';
import type { LinkCause } from '../../model/causes/link.ts';
import type { Fix } from '../../model/fix.ts';
import { LINKER_NAMES, pathOf, type DuplicateSymbol, type LinkedObject } from '../../model/link.ts';
import type { Draft } from '../rule.ts';
import { firstLines, shortName, symbolList } from '../shared/wording.ts';
import { completed } from './completion.ts';
import { forLinker, pieceText, replaced } from './edits.ts';
import type { LinkRuleInput } from './input.ts';
import { fileNames, lineFix } from './wording.ts';

const CMAKE = 'In CMake, list each source in one target only, and link that target.';

function whyLinked({ name, member, demand, input }: LinkedObject): string[] {
  if (member === null) return [];
  if (input.mode.wholeArchive) return [`--whole-archive takes ${name}, though nothing asks for it`];
  if (!demand) return [];
  return [
    `${name} is pulled in for ${shortName(demand.symbol)}, which ${demand.by?.name ?? 'the line'} wants, and brings all its other symbols`,
  ];
}

/** As `int counter;` in a C header gives in each file that includes it. */
function isBareVariable({ name, first, second }: DuplicateSymbol): boolean {
  return [first, second].some(({ file }) => {
    const index = file.named(name)?.index ?? 0;
    return file.table?.type(index) === STT.OBJECT && file.sectionOf(index)?.name.startsWith('.bss');
  });
}

function adviceFor(all: DuplicateSymbol[]): string {
  if (all.some(({ name }) => name === 'main')) return `Link one main program only. ${CMAKE}`;
  if (all.every(isBareVariable)) {
    return 'Declare the variable `extern` in its header, and define it in one file. GCC before 10 merged such definitions, and compiling with -fcommon still does; in CMake, through target_compile_options.';
  }
  return `Keep one definition. One that is in a header must be inline or static; if the two are different things, rename one. ${CMAKE}`;
}

function* fixesFor(input: LinkRuleInput, all: DuplicateSymbol[]): Generator<Fix> {
  const { link } = input;
  const names = new Set(all.map(({ name }) => name));
  const objects = distinct(all.flatMap(({ first, second }) => [second, first]));
  for (const { input: own, file, member } of objects) {
    const { piece, mode } = own;
    if (piece === null) continue;
    const text = pieceText(link, piece);
    if (mode.wholeArchive && member !== null) {
      const [open = [], close = []] = ['--no-whole-archive', '--whole-archive'].map((flag) =>
        forLinker(link, flag),
      );
      const words = replaced(link, piece, [
        ...open,
        ...(link.pieces[piece]?.words ?? []),
        ...close,
      ]);
      const more = `Members that nothing refers to are then left out. ${CMAKE}`;
      yield lineFix(
        link,
        completed(input, { words, steps: [`take ${text} out of --whole-archive`] }),
        more,
      );
    }
    // An object may be dropped only if none of its definitions would be lost.
    const isRepeat = file.globals.every(
      ({ name, kind, weak }) => kind !== 'defined' || weak || names.has(name),
    );
    if (member !== null || !isRepeat) continue;
    const isSame = objects.every((each) => each.file === file);
    const more = isSame
      ? 'It is named twice.'
      : 'All that it defines is defined twice; see that the definition which stays is the one that you mean.';
    yield lineFix(
      link,
      completed(input, {
        words: replaced(link, piece, []),
        steps: [`drop ${isSame ? 'the second ' : ''}${text}`],
      }),
      `${more} ${CMAKE}`,
    );
  }
}

function describe(input: LinkRuleInput, all: DuplicateSymbol[]): Draft<LinkCause> {
  const { link } = input;
  const symbols = distinct(all.map(({ name }) => name));
  const objects = distinct(all.flatMap(({ first, second }) => [first, second]));
  const { linker } = link.settings;
  const words =
    linker === 'bfd' || linker === 'gold' ? 'multiple definition of' : 'duplicate symbol:';
  const isOneName = new Set(objects.map(({ name }) => name)).size === 1;
  return {
    severity: 'error',
    certainty: 'certain',
    cause: {
      kind: 'defined-twice',
      output: link.settings.output,
      first: all[0]?.first.input.path ?? '',
      definers: distinct(objects.map(pathOf)),
    },
    message: `${symbolList(symbols)} ${symbols.length > 1 ? 'are' : 'is'} defined ${isOneName ? 'twice, by' : 'by each of'} ${fileNames(objects)}`,
    symptom: `${LINKER_NAMES[linker]} stops: "${words} ${shortName(symbols[0] ?? '')}".`,
    evidence: firstLines(objects.flatMap(whyLinked)),
    fix: adviceFor(all),
    commands: [],
    symbols,
    objects: distinct([link.settings.output, ...objects.map(pathOf)]),
    fixes: () => fixesFor(input, all),
  };
}

export function checkDuplicates(input: LinkRuleInput): Draft<LinkCause>[] {
  const byFirst = groupBy(input.link.duplicates, ({ first }) => first.input.path);
  return [...byFirst.values()].map((all) => describe(input, all));
}
