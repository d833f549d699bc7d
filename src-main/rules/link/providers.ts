// Libraries and objects that are not on the line, and that define a symbol which it lacks.
import { basename, dirname } from 'node:path';
import { cached, distinct, groupBy, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { LANGUAGE_LINKS, LINK_MPI, type Language } from '../../facts/compiler-drivers.ts';
import type { CompilerRuntime } from '../../facts/compiler-runtimes.ts';
import { DEFAULT_CUDA_FOLDER } from '../../facts/cuda.ts';
import { GLIBC_EXTRAS } from '../../facts/glibc.ts';
import { libraryPattern, withoutSoVersion } from '../../facts/library-names.ts';
import { isMpiName, isOpenMpiName } from '../../facts/mpi.ts';
import { VERSIONED_BLAS } from '../../facts/suppliers.ts';
import { SANITIZER_LIBRARIES } from '../../facts/vendor-libraries.ts';
import { pathOf, type Link, type LinkInput, type LinkSymbol } from '../../model/link.ts';
import { driverFor, driverNamed } from '../../sources/link/command/drivers.ts';
import { findProgram } from '../../sources/link/command/programs.ts';
import {
  headerOf,
  isFile,
  isSameMachine,
  namesIn,
  tidyPath,
  under,
} from '../../sources/link/files.ts';
import { InputFinder, flattened } from '../../sources/link/find-inputs.ts';
import { indirectNeedsOf } from '../../sources/link/resolve/indirect-needs.ts';
import { flagForSoname, howToLink, indexedSuppliers, runtimesFor } from '../shared/suppliers.ts';
import { linkingCall } from './cmake.ts';
import { distinctCopies, intendedAmong, stemOf } from './copies.ts';
import { usersInputs, wordFor } from './edits.ts';
import type { LinkRuleInput } from './input.ts';

export interface Provider {
  /** What it is called in a sentence. */
  name: string;
  path: string | null;
  /** The word that adds it to the line. */
  word: string;
  /** A driver that would add it by itself, which is better than naming it. */
  driver?: string | null;
  /** The word is a flag of that driver, so the line needs both. */
  isDriversFlag?: boolean;
  /** The same change in CMake, where that is more than naming the library. */
  cmake?: string;
  /** Set if there are several, and it is not known which the objects were compiled for. */
  copies?: string[];
  evidence?: string;
}

/** Read for a symbol even if its name does not point to them. */
const COMMON_LIBRARIES = [
  ...GLIBC_EXTRAS.map(flagForSoname),
  ...LANGUAGE_LINKS.map(([word]) => word),
];
const SANITIZER = libraryPattern(SANITIZER_LIBRARIES);
const LIBRARY = /^lib.+\.(so|a)$/;
const CMAKE_LANGUAGES = { c: 'C', 'c++': 'CXX', fortran: 'Fortran' };
const MPI_WRAPPERS = { c: 'mpicc', 'c++': 'mpicxx', fortran: 'mpifort' };

export function defines({ content }: LinkInput, name: string): boolean {
  if (content.kind === 'shared') return content.definition(name) !== null;
  if (content.kind === 'archive') return content.membersDefining(name).length > 0;
  return content.kind === 'object' && (content.named(name)?.kind ?? 'undefined') !== 'undefined';
}

const openerFor = perObject((link: Link) => {
  const opened = new Map<string, LinkInput[]>();
  const target = link.objects[0]?.file.elf.header;
  const mode = { asNeeded: false, wholeArchive: false, staticOnly: link.settings.isStatic };
  const finder = new InputFinder(link.machine, link.command, link.settings);
  return (spelling: string) =>
    cached(opened, spelling, () =>
      flattened(finder.findAll([{ spelling, piece: null, mode }])).filter(({ content }) =>
        isSameMachine(headerOf(content), target),
      ),
    );
});

/** The files that `-lNAME` or a path would bring to this link. */
export const filesBehind = (link: Link, spelling: string) => openerFor(link)(spelling);

/** A damaged file that is no part of the link offers nothing. */
export function wouldDefine(link: Link, spelling: string, name: string): boolean {
  const answer = attempt(() => filesBehind(link, spelling).some((input) => defines(input, name)));
  return !(answer instanceof InputError) && answer;
}

function fileProvider(link: Link, path: string): Provider {
  const cmake = path.endsWith('.o')
    ? `add the source of ${basename(path)} to the target`
    : undefined;
  return { name: basename(path), path, word: wordFor(link, path), cmake };
}

/** `paths` all define the symbol. Of the first one's copies, the one that is meant. */
function providerAmong(link: Link, paths: string[]): Provider | undefined {
  const [first] = paths;
  if (first === undefined) return undefined;
  const copies = distinctCopies(
    link,
    paths.filter((path) => stemOf(path) === stemOf(first)),
  );
  const intended = intendedAmong(link, copies);
  return intended ? fileProvider(link, intended) : { ...fileProvider(link, first), copies };
}

/** Open MPI's header makes a program use `ompi_` names, so objects without any are MPICH's. */
function mpiWrapper(link: Link, language: Language): Provider | undefined {
  const { machine, command, symbols } = link;
  const isOpenMpi = [...symbols.keys()].some(isOpenMpiName);
  const name = MPI_WRAPPERS[language];
  const driver = [`${name}.${isOpenMpi ? 'openmpi' : 'mpich'}`, name].find((each) =>
    findProgram(machine, command, each),
  );
  const isDefault =
    driver && findProgram(machine, command, driver) === findProgram(machine, command, name);
  const evidence =
    'the wrapper must be that of the MPI whose header the objects were compiled with';
  const cmake = linkingCall(link, [`MPI::MPI_${CMAKE_LANGUAGES[language]}`]);
  const chosen = isDefault || language === 'fortran' ? name : driver;
  return driver
    ? { name: 'MPI', path: null, word: LINK_MPI, driver: chosen, cmake, evidence }
    : undefined;
}

/** The compiler's runtime that each undefined symbol belongs to, if any. */
const runtimesOf = perObject(({ machine, unresolved }: Link) => {
  const byCaller = groupBy(unresolved, ({ users: [user] }) => user && pathOf(user));
  return new Map(
    [...byCaller].flatMap(([path, all]) => {
      const names = all.map(({ symbol }) => symbol.name);
      return path ? [...runtimesFor(names, machine.open(path))] : [];
    }),
  );
});

/** The flag that adds a runtime. GCC's `-fopenmp` does not add LLVM's, so the driver may change too. */
function flagProvider(link: Link, runtime: CompilerRuntime): Provider | undefined {
  const { name, flag, flagTakenBy, cmakeTarget } = runtime;
  const { words } = link.command;
  const driver = driverNamed(words[0] ?? '');
  if (!flagTakenBy || !driver) return undefined;
  const cmake = cmakeTarget
    ? linkingCall(link, [cmakeTarget])
    : `add ${flag} to target_link_options`;
  const provider = { name, path: null, word: flag, cmake };
  if (flagTakenBy.some((family) => family === driver.family)) {
    return words.includes(flag) ? undefined : provider;
  }
  // An MPI wrapper or nvcc adds libraries of its own, which another driver would leave out.
  const other =
    driver.family === 'gcc' && runtime.driver && driverFor(runtime.driver, driver.language);
  if (!other || !findProgram(link.machine, link.command, other)) return undefined;
  const evidence = `${other} ${flag} adds ${name}, and ${words[0]} does not`;
  return { ...provider, driver: other, isDriversFlag: !words.includes(flag), evidence };
}

/** A runtime that is on no search path can still be named. */
function absentRuntime(link: Link, name: string): Provider | undefined {
  const runtime = runtimesOf(link).get(name);
  const word = runtime?.flagTakenBy && runtime.sonames.map(flagForSoname)[0];
  if (!word || filesBehind(link, word).length > 0) return undefined;
  const evidence = `${word} finds no file in this link's folders; ${howToLink(runtime)} adds it`;
  const cmake = linkingCall(link, [runtime.cmakeTarget ?? word.slice(2)]);
  return { name: runtime.name, path: null, word, cmake, evidence };
}

function runtimeProvider(link: Link, name: string): Provider | undefined {
  const program = link.command.words[0] ?? '';
  const driver = driverNamed(program);
  const runtime = runtimesOf(link).get(name);
  const byFlag = runtime && flagProvider(link, runtime);
  if (byFlag) return byFlag;
  if (driver?.family === 'gcc' && isMpiName(name)) return mpiWrapper(link, driver.language);

  const library = [...(runtime?.sonames ?? []).map(flagForSoname), ...COMMON_LIBRARIES]
    .find((word) => wouldDefine(link, word, name))
    ?.slice(2);
  if (!library) return undefined;
  const found = {
    name: `lib${library}`,
    path: filesBehind(link, `-l${library}`)[0]?.path ?? null,
    word: `-l${library}`,
  };
  const [, language] = LANGUAGE_LINKS.find(([word]) => word === found.word) ?? [];
  if (!language) return found;
  const cmakeName = CMAKE_LANGUAGES[language];
  return {
    ...found,
    driver: driver?.language === 'c' ? driverFor(program, language) : null,
    cmake: `enable ${cmakeName} in project(), or set the target's LINKER_LANGUAGE to ${cmakeName}`,
  };
}

const indirectLibraries = perObject((link: Link) => indirectNeedsOf(link, link.needs));

/** A library that is loaded anyway, for another library, must still be named to be used. */
function indirectProvider(link: Link, name: string): Provider | undefined {
  const need = indirectLibraries(link).find(({ library }) => library?.file.definition(name));
  if (!need?.library) return undefined;
  const { foundAt } = need.library;
  const plain = withoutSoVersion(foundAt);
  const evidence = `${need.name} is loaded for ${need.neededBy.name}, but only a library on the line may be used ("DSO missing from command line")`;
  return { ...fileProvider(link, wouldDefine(link, plain, name) ? plain : foundAt), evidence };
}

function filesIn(link: Link, folders: string[], pattern: RegExp): string[] {
  const { machine, settings, inputs } = link;
  const taken = new Set([settings.output, ...inputs.map(({ path }) => path)]);
  const isShared = (path: string) => Number(path.endsWith('.so'));
  return distinct(folders).flatMap((folder) =>
    namesIn(machine, folder)
      .filter((name) => pattern.test(name))
      .map((name) => tidyPath(machine, `${folder}/${name}`))
      .filter((path) => !taken.has(machine.locate(path).path))
      .sort((a, b) => isShared(b) - isShared(a)),
  );
}

/** The user's -L folders, and those that hold the line's own files. */
export const nearbyFolders = perObject((link: Link) => {
  const { settings, command } = link;
  const given = settings.folders
    .filter(({ isUsers }) => isUsers)
    .map(({ path }) => under(command.folder, path));
  const own = usersInputs(link).filter(
    ({ spelling, script }) => !script && !spelling.startsWith('-l'),
  );
  return distinct([...given, ...own.map(({ foundAt }) => dirname(foundAt)), command.folder]);
});

/** Where the same build puts its libraries. */
export const builtFolders = perObject(({ command: { products = [] } }: Link) =>
  distinct(products.filter((path) => /\.(a|so(\.[\d.]+)?)$/.test(path)).map(dirname)),
);

const builtFiles = perObject((link: Link) => filesIn(link, builtFolders(link), LIBRARY));

export const nearbyFiles = perObject((link: Link) => [
  ...filesIn(link, nearbyFolders(link), LIBRARY),
  // An object with a `main` belongs to another program.
  ...filesIn(link, nearbyFolders(link), /\.o$/).filter((path) => !wouldDefine(link, path, 'main')),
]);

const systemFiles = perObject((link: Link) => [
  ...filesIn(link, [...link.searchFolders, DEFAULT_CUDA_FOLDER], /^lib.+\.so$/).filter(
    // These define the C library's names anew, to watch its calls.
    (path) => !SANITIZER.test(basename(path)),
  ),
  // These are often installed without the development package that has the name for -l.
  ...filesIn(link, link.searchFolders, VERSIONED_BLAS),
]);

/** The runtimes, and what the line's libraries load: where a symbol most likely belongs. */
export function obviousProvider(link: Link, { name }: LinkSymbol): Provider | undefined {
  return runtimeProvider(link, name) ?? indirectProvider(link, name);
}

export function nearbyProvider(link: Link, { name }: LinkSymbol): Provider | undefined {
  const path = nearbyFiles(link).find((each) => wouldDefine(link, each, name));
  return path === undefined ? undefined : fileProvider(link, path);
}

/** The build's own libraries, the index, and then every library that `-l` could find. */
export function distantProvider(
  { link, catalog }: LinkRuleInput,
  { name }: LinkSymbol,
): Provider | undefined {
  const { real, stubs } = indexedSuppliers(catalog, name);
  const fits = (path: string) => path !== link.settings.output && wouldDefine(link, path, name);
  const known =
    providerAmong(link, builtFiles(link).filter(fits)) ?? providerAmong(link, real.filter(fits));
  if (known) return known;
  const path = stubs.find(fits) ?? systemFiles(link).find(fits);
  return path === undefined ? absentRuntime(link, name) : fileProvider(link, path);
}

/** For each library of the line, the other files of its name: nearby, in CUDA's folder, in the build and in the index. */
const namesakesOf = perObject(({ link, catalog }: LinkRuleInput) => {
  const folders = [...nearbyFolders(link), DEFAULT_CUDA_FOLDER];
  const libraries = usersInputs(link).filter(({ content }) =>
    ['shared', 'archive'].includes(content.kind),
  );
  return libraries.map((input) => {
    const stem = stemOf(input.foundAt);
    const paths = distinct([basename(input.foundAt), `${stem}.so`, `${stem}.a`]).flatMap((name) => [
      ...folders.map((folder) => `${folder}/${name}`),
      ...builtFiles(link).filter((path) => basename(path) === name),
      ...catalog.filesNamed(name),
    ]);
    return paths.filter((path) => isFile(link.machine, path));
  });
});

/** Another version of a library that is on the line. It must take that one's place. */
export function otherVersion(input: LinkRuleInput, { name }: LinkSymbol): Provider | undefined {
  for (const paths of namesakesOf(input)) {
    const provider = providerAmong(
      input.link,
      paths.filter((path) => wouldDefine(input.link, path, name)),
    );
    if (provider) return provider;
  }
  return undefined;
}
