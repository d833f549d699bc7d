// "undefined reference": nothing on the line defines the symbol under that name. A library or a
// flag is missing, `-l` found the wrong copy, or the definition is spelled otherwise or is private.
import { basename, dirname } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { CXX_NAME_OF } from '../../facts/cxx.ts';
import type { LinkCause } from '../../model/causes/link.ts';
import { pathOf, type Link } from '../../model/link.ts';
import { isFile } from '../../sources/link/files.ts';
import { builtInFolders } from '../../sources/link/find-inputs.ts';
import type { Draft } from '../rule.ts';
import { firstLines, symbolList } from '../shared/wording.ts';
import { causedBy, type Explained } from './causes.ts';
import { dependencyCalls } from './cmake.ts';
import { aboutCopies } from './copies.ts';
import { completed, withMissingLibraries } from './completion.ts';
import {
  appended,
  forLinker,
  pieceText,
  replaced,
  rewritten,
  spelled,
  usersInputs,
} from './edits.ts';
import type { LinkRuleInput } from './input.ts';
import { misnamedDrafts } from './misnamed.ts';
import { nearbyFolders } from './providers.ts';
import { undefinedExportDrafts } from './undefined-exports.ts';
import {
  aboutUnresolved,
  fileNames,
  lineFix,
  namesOf,
  outputName,
  targetName,
  whoNeeds,
} from './wording.ts';

const needing = (all: Explained[]) => `${whoNeeds(all)} ${symbolList(namesOf(all))}`;

function missingLibraries(input: LinkRuleInput, all: Explained<'library'>[]): Draft<LinkCause> {
  const { link } = input;
  const byName = groupBy(all, ({ cause }) => cause.provider.name);
  const providers = all.map(({ cause }) => cause.provider);
  const special = distinct(providers.flatMap(({ cmake }) => cmake ?? []));
  const inCmake = (calls: string[]) =>
    `In CMake: ${calls.join('; ') || 'add it to target_link_libraries of the target that needs it'}.`;
  const copies = providers.find((each) => each.copies)?.copies;
  const undecided = copies && aboutCopies(copies);
  const words = distinct(providers.map(({ word }) => word));
  const names = listed([...byName.keys()]);
  return {
    ...aboutUnresolved(
      link,
      all,
      providers.flatMap(({ path }) => (path ? link.machine.locate(path).path : [])),
    ),
    cause: { kind: 'library-not-on-line', output: link.settings.output, words },
    message: `${needing(all)} from ${names}, which the line does not have`,
    evidence: [
      ...firstLines(
        [...byName].map(
          ([name, own]) =>
            `${own[0]?.cause.provider.path ?? name} defines ${symbolList(namesOf(own))}`,
        ),
      ),
      ...distinct(providers.flatMap(({ evidence }) => evidence ?? [])),
      ...(undecided?.evidence ?? []),
    ],
    fix: undecided?.fix ?? `Add ${listed(words)}. ${inCmake(special)}`,
    *fixes() {
      if (undecided) return;
      const edit = completed(input, withMissingLibraries(input));
      const calls = dependencyCalls(link, input.under(edit.words).link);
      yield lineFix(link, edit, inCmake([...special, ...calls]));
    },
  };
}

function otherCopy(
  input: LinkRuleInput,
  all: Explained<'other-copy'>[],
  { cause }: Explained<'other-copy'>,
): Draft<LinkCause> {
  const { link } = input;
  const { input: taken, path, copies } = cause;
  const undecided = copies && aboutCopies(copies);
  const spelling = link.pieces[taken.piece ?? 0]?.linkerWords.join(' ') ?? taken.spelling;
  const reason = taken.passedOver.find((each) => each.path === path)?.reason;
  const cmake =
    'In CMake, link an imported target or the full path from find_library, which no -L can redirect.';
  const passedOver = link.machine.locate(path).path;
  const step = `name ${spelled(link, path)} in place of ${spelling}`;
  return {
    ...aboutUnresolved(link, all, [taken.path, passedOver]),
    cause: {
      kind: 'other-copy-taken',
      output: link.settings.output,
      spelling,
      taken: taken.path,
      passedOver,
    },
    message: `${spelling.startsWith('-l') ? `${spelling} finds ${taken.foundAt}, which` : spelling} lacks ${symbolList(namesOf(all))}`,
    evidence: [
      needing(all),
      reason
        ? `${path} defines it, and is passed over: ${reason}`
        : `${path} defines it, so the objects were compiled for another version than the one on the line`,
      ...(undecided?.evidence ?? []),
    ],
    fix: undecided?.fix ?? `Put -L${dirname(path)} first, or name ${path} itself. ${cmake}`,
    *fixes() {
      if (undecided) return;
      const pieces = usersInputs(link).flatMap((each) =>
        each.path === taken.path ? each.piece : [],
      );
      const words = rewritten(link, (piece) =>
        pieces.includes(piece) ? [spelled(link, path)] : undefined,
      );
      yield lineFix(link, completed(input, { words, steps: [step] }), cmake);
    },
  };
}

function needNotFound(
  input: LinkRuleInput,
  all: Explained<'need-not-found'>[],
  { cause }: Explained<'need-not-found'>,
): Draft<LinkCause> {
  const { link, catalog } = input;
  const { name, neededBy, obstacles } = cause.need;
  const damaged = obstacles.find(({ path }) => isFile(link.machine, path));
  const { linkerProgram, sysroot } = link.settings;
  const systemFolders = sysroot
    ? builtInFolders(link.machine, { ...link.settings, sysroot: '' })
    : [];
  const isSystems = systemFolders.some((folder) => isFile(link.machine, `${folder}/${name}`));
  const lasting = isSystems
    ? `A linker with its own sysroot goes with its own toolchain's libraries. In CMake, take the compiler and ${neededBy.name} from one environment.`
    : `ld.so must find it too: the lasting fix is a run path in ${neededBy.name}. In CMake, list it in the IMPORTED_LINK_DEPENDENT_LIBRARIES of ${targetName(neededBy.name)}.`;
  return {
    ...aboutUnresolved(link, all),
    cause: {
      kind: 'indirect-need-not-found',
      output: link.settings.output,
      need: name,
      neededBy: pathOf(neededBy),
    },
    message: `${neededBy.name} needs ${name}, which the linker does not find`,
    evidence: [
      needing(all),
      ...obstacles.map(({ path, reason }) => `passed over ${path}, which ${reason}`),
      "GNU ld looks for a library's own needs in -rpath-link, -rpath, LD_LIBRARY_PATH, that library's run path and the system's folders, and never in those of -L",
      ...(sysroot
        ? [
            `${linkerProgram.path} has the sysroot ${sysroot}, and looks for run paths and the system's folders only inside that`,
          ]
        : []),
    ],
    fix: damaged
      ? `Replace ${damaged.path} with a sound copy that you may read.`
      : `Give the folder of ${name} with -Wl,-rpath-link,DIR. ${lasting}`,
    *fixes() {
      const chooser = link.pieces.findIndex(({ options }) => options[0]?.[0] === '-B');
      if (isSystems && chooser > 0) {
        const steps = [`drop ${pieceText(link, chooser)}, which picks that linker`];
        yield lineFix(
          link,
          completed(input, { words: replaced(link, chooser, []), steps }),
          lasting,
        );
      }
      const folders = [
        dirname(neededBy.foundAt),
        ...link.settings.runPath,
        ...systemFolders,
        ...nearbyFolders(link),
        ...catalog.filesNamed(name).map((path) => dirname(path)),
      ];
      for (const folder of folders.filter((each) => isFile(link.machine, `${each}/${name}`))) {
        const flag = forLinker(
          link,
          '-rpath-link',
          spelled(link, link.machine.locate(folder).path),
        );
        yield lineFix(
          link,
          completed(input, { words: appended(link, flag), steps: [`add ${flag.join(' ')}`] }),
          lasting,
        );
      }
    },
  };
}

function notExported(link: Link, all: Explained[]): Draft<LinkCause> {
  const definers = all.flatMap(({ symbol }) => symbol.definition?.file ?? []);
  return {
    ...aboutUnresolved(link, all, definers.map(pathOf)),
    cause: {
      kind: 'not-exported',
      output: link.settings.output,
      definers: distinct(definers.map(pathOf)),
    },
    message: `${needing(all)}, which ${fileNames(definers)} defines as hidden`,
    symptom: `GNU ld stops: "hidden symbol ${namesOf(all)[0]} is referenced by DSO".`,
    evidence: ['a shared library cannot reach a symbol that the program does not export'],
    fix: 'Give it default visibility, and list it in the version script if there is one; or link the shared library against a definition of its own. In CMake, mark it with the macro from generate_export_header.',
  };
}

function declaredHidden(link: Link, all: Explained<'declared-hidden'>[]): Draft<LinkCause> {
  const libraries = distinct(all.map(({ cause }) => cause.input));
  const definers = libraries.map(({ path }) => path);
  return {
    ...aboutUnresolved(link, all, definers),
    cause: { kind: 'declared-hidden', output: link.settings.output, definers },
    message: `${needing(all)} as a hidden symbol, which no shared library can give`,
    evidence: [`${listed(libraries.map(({ foundAt }) => basename(foundAt)))} exports it`],
    fix: 'Declare it with default visibility: move its header out of the `#pragma GCC visibility push(hidden)`, or link the static library.',
  };
}

const HINTS: [RegExp, string][] = [
  [
    /^main$/,
    'No input has a main program: add its object, or link with -shared if a library is meant.',
  ],
  [
    CXX_NAME_OF.vtableOrTypeinfo,
    "A class's vtable and typeinfo are compiled with its first virtual function that is not inline: define that function, or link its object.",
  ],
  [
    CXX_NAME_OF.dataMember,
    'A static data member needs one definition outside its class, or must be declared inline.',
  ],
  [
    CXX_NAME_OF.template,
    'A template must be defined in its header, or be instantiated explicitly where it is defined.',
  ],
];

function unexplained(link: Link, all: Explained[]): Draft<LinkCause> {
  const about = aboutUnresolved(link, all);
  const hints = distinct(
    about.symbols.flatMap((name) => HINTS.find(([pattern]) => pattern.test(name))?.[1] ?? []),
  );
  const general = `Add the object or library that defines it; in CMake, with target_sources or target_link_libraries on ${targetName(outputName(link))}. \`linkscope scan DIR\` lets this check name the definers.`;
  const byUser = [...groupBy(all, ({ users }) => fileNames(users)).values()];
  const isFatal = about.severity === 'error';
  const forPlugIn = 'That is right for a plug-in, whose host defines them. Otherwise:';
  return {
    ...about,
    severity: isFatal ? 'error' : 'note',
    cause: { kind: 'defined-nowhere', output: link.settings.output },
    message: `${needing(all)}, which nothing on the line defines`,
    evidence: byUser.length > 1 ? firstLines(byUser.map(needing)) : [],
    fix: [...(isFatal ? [] : [forPlugIn]), ...hints, general].join(' '),
  };
}

/** A draft for each group that has any. */
function each<T>(
  all: T[],
  keyOf: (item: T) => unknown,
  describe: (group: T[], first: T) => Draft<LinkCause>,
): Draft<LinkCause>[] {
  return [...groupBy(all, keyOf).values()].flatMap((group) =>
    group[0] ? describe(group, group[0]) : [],
  );
}

export function checkUndefined(input: LinkRuleInput): Draft<LinkCause>[] {
  const { link } = input;
  const together = () => null;
  return [
    ...each(causedBy(input, 'library'), together, (all) => missingLibraries(input, all)),
    ...each(
      causedBy(input, 'other-copy'),
      ({ cause }) => cause.path,
      (all, first) => otherCopy(input, all, first),
    ),
    ...each(
      causedBy(input, 'need-not-found'),
      ({ cause }) => cause.need,
      (all, first) => needNotFound(input, all, first),
    ),
    ...misnamedDrafts(input),
    ...undefinedExportDrafts(input),
    ...each(causedBy(input, 'not-exported'), together, (all) => notExported(link, all)),
    ...each(causedBy(input, 'declared-hidden'), together, (all) => declaredHidden(link, all)),
    // An input that could not be read may define them.
    ...each(
      link.hasUnknownSymbols ? [] : causedBy(input, 'unknown'),
      ({ isFatal }) => isFatal,
      (all) => unexplained(link, all),
    ),
  ];
}
