// The definition is on the line, but under another name than the caller uses, or is private.
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { hasCxx11Abi, isOfLibcxx } from '../../facts/cxx.ts';
import type { LinkCause } from '../../model/causes/link.ts';
import type { Fix } from '../../model/fix.ts';
import type { Draft } from '../rule.ts';
import { MISMATCH_ADVICE } from '../shared/spellings.ts';
import { firstLines, shortName, symbolList } from '../shared/wording.ts';
import { causedBy, type Explained } from './causes.ts';
import { completed } from './completion.ts';
import { forLinker, pieceText, prepended, replaced } from './edits.ts';
import type { LinkRuleInput } from './input.ts';
import type { LinkNearMiss } from './near-misses.ts';
import { distantProvider, nearbyProvider } from './providers.ts';
import { aboutUnresolved, lineFix, namesOf, whoNeeds } from './wording.ts';

type Missed = Explained<'near-miss'>;

const WORDS: Record<LinkNearMiss['kind'], [how: string, advice: string]> = {
  underscore: [
    'with other underscores or case',
    `${MISMATCH_ADVICE.underscore} In CMake, FortranCInterface_HEADER writes the right names for C.`,
  ],
  module: [
    "under another Fortran compiler's name",
    `${MISMATCH_ADVICE.module} In CMake, that is CMAKE_Fortran_COMPILER.`,
  ],
  abi: [
    'for the other C++11 ABI',
    `${MISMATCH_ADVICE.abi} In CMake, set it with target_compile_definitions, as PUBLIC.`,
  ],
  standardLibrary: [
    'for another C++ library',
    `${MISMATCH_ADVICE.standardLibrary} In CMake, put it in CMAKE_CXX_FLAGS.`,
  ],
  linkage: ['with the other language linkage, C or C++', MISMATCH_ADVICE.linkage],
  signature: ['with another signature', MISMATCH_ADVICE.signature],
  static: ['as static', 'Take `static` off the definition, so that other files can use it.'],
  hidden: [
    'but does not export it',
    'Give it default visibility, and list it in the version script if there is one. In CMake, mark it with the macro from generate_export_header.',
  ],
  version: [
    'only in an old version, which no new link may use',
    'Use its successor, or link against the release of the library that the code was written for.',
  ],
};

/** The setting that makes the caller agree with the definition. */
function compileFlags({ kind, found }: LinkNearMiss): string[] {
  if (kind === 'abi') return [`-D_GLIBCXX_USE_CXX11_ABI=${Number(hasCxx11Abi(found))}`];
  return kind === 'standardLibrary'
    ? [isOfLibcxx(found) ? '-stdlib=libc++' : '-stdlib=libstdc++']
    : [];
}

function evidenceFor(missed: Missed): string {
  const { symbol, cause } = missed;
  const { holder, found, kind } = cause.miss;
  if (found === symbol.name) return `${holder} has ${shortName(found)}, ${WORDS[kind][0]}`;
  const both = (name: string) => (shortName(name) === name ? name : `${shortName(name)} (${name})`);
  return `${whoNeeds([missed])} ${both(symbol.name)}, and ${holder} defines ${both(found)}`;
}

function* fixesFor(
  input: LinkRuleInput,
  all: Missed[],
  { symbol, cause: { miss } }: Missed,
): Generator<Fix> {
  const { link } = input;
  const [, advice] = WORDS[miss.kind];
  const { piece, content } = miss.input;
  const isOtherBuild = ['abi', 'standardLibrary', 'module', 'signature'].includes(miss.kind);
  const fitting = isOtherBuild && (nearbyProvider(link, symbol) ?? distantProvider(input, symbol));
  if (fitting && piece !== null) {
    const edit = {
      words: replaced(link, piece, [fitting.word]),
      steps: [`name ${fitting.word} in place of ${pieceText(link, piece)}`],
    };
    yield lineFix(link, completed(input, edit), `It was built to match. ${advice}`);
  }
  // Only where both names are sure to mean one function. A library's symbol can have no alias.
  if (!['underscore', 'linkage'].includes(miss.kind) || content.kind === 'shared') return;
  const aliases = all.flatMap((each) =>
    forLinker(link, `--defsym=${each.symbol.name}=${each.cause.miss.found}`),
  );
  const edit = completed(input, {
    words: prepended(link, aliases),
    steps: ['alias the names with --defsym'],
  });
  const fix = lineFix(link, edit);
  yield {
    ...fix,
    fix: `${advice} Until then, if both sides pass the same arguments: ${listed(edit.steps)}.`,
  };
}

export function misnamedDrafts(input: LinkRuleInput): Draft<LinkCause>[] {
  const { link } = input;
  const byKind = groupBy(causedBy(input, 'near-miss'), ({ cause }) => cause.miss.kind);
  return [...byKind].flatMap(([kind, all]) => {
    const [first] = all;
    if (!first) return [];
    const misses = all.map(({ cause }) => cause.miss);
    const [how, advice] = WORDS[kind];
    const holders = distinct(misses.map(({ holder }) => holder));
    const definers = misses.map(({ input: { path } }) => path);
    const isPlain = all.length === 1 && ['underscore', 'module'].includes(kind);
    const flags = distinct(misses.flatMap(compileFlags));
    return {
      ...aboutUnresolved(link, all, definers),
      cause: {
        kind: 'defined-otherwise',
        output: link.settings.output,
        difference: kind,
        definers: distinct(definers),
      },
      message: `${whoNeeds(all)} ${symbolList(namesOf(all))}, which ${listed(holders)} ${holders.length > 1 ? 'define' : 'defines'} ${isPlain ? `as ${first.cause.miss.found}` : how}`,
      evidence: firstLines(all.map(evidenceFor)),
      fix:
        flags.length === 1
          ? `${advice} To match ${listed(holders)}, compile the callers with ${flags[0]}.`
          : advice,
      commands: flags,
      fixes: () => fixesFor(input, all, first),
    };
  });
}
