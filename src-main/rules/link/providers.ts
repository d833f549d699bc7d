// Libraries and objects that are not on the line, and that define a symbol which it lacks.
import { basename, dirname } from 'node:path';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import type { Link, LinkInput, LinkSymbol } from '../../model/link.ts';
import { driverFor, driverNamed, type Language } from '../../sources/link/command/drivers.ts';
import { findProgram } from '../../sources/link/command/installed-compiler.ts';
import { headerOf, isSameMachine, namesIn, tidyPath, under } from '../../sources/link/files.ts';
import { InputFinder, flattened } from '../../sources/link/find-inputs.ts';
import { indirectNeedsOf } from '../../sources/link/resolve/indirect-needs.ts';
import { isInStubsFolder } from '../shared/provenance.ts';
import { usersInputs, wordFor } from './edits.ts';
import type { LinkRuleInput } from './input.ts';
import { outputName, targetName } from './wording.ts';

export interface Provider {
  /** What it is called in a sentence. */
  name: string;
  path: string | null;
  /** The word that adds it to the line. */
  word: string;
  /** A driver that would add it by itself, which is better than naming it. */
  driver?: string | null;
  /** The same change in CMake. */
  cmake: string;
  evidence?: string;
}

/** Runtimes that a compiler flag brings, by the names that the same flag has the compiler call. */
const FLAGS: [names: RegExp, runtime: string, flag: string, imported?: string][] = [
  [/^(GOMP_|omp_|__kmpc_)/, 'the OpenMP runtime', '-fopenmp', 'OpenMP::OpenMP_<LANG>'],
  [/^GOACC_/, 'the OpenACC runtime', '-fopenacc', 'OpenACC::OpenACC_<LANG>'],
  [/^__gcov_/, 'the coverage runtime', '--coverage'],
  [/^__asan_/, "AddressSanitizer's runtime", '-fsanitize=address'],
  [/^__tsan_/, "ThreadSanitizer's runtime", '-fsanitize=thread'],
  [/^__ubsan_/, "UndefinedBehaviorSanitizer's runtime", '-fsanitize=undefined'],
];
const LANGUAGE_RUNTIMES: [library: string, language: Language, cmake: string][] = [
  ['stdc++', 'c++', 'CXX'],
  ['gfortran', 'fortran', 'Fortran'],
];
const COMMON_LIBRARIES = ['m', 'pthread', 'dl', 'rt', 'atomic', 'quadmath', 'stdc++fs', 'c++'];
const CUDA_FOLDER = '/usr/local/cuda/lib64';
const MPI_NAME = /^(P?MPI_|ompi_|p?mpi_\w+_$)/;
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

const linking = (link: Link, what: string) =>
  `target_link_libraries(${targetName(outputName(link))} PRIVATE ${what})`;

function fileProvider(link: Link, path: string): Provider {
  const isObject = path.endsWith('.o');
  const cmake = isObject
    ? `add the source of ${basename(path)} to the target`
    : linking(link, targetName(path));
  return { name: basename(path), path, word: wordFor(link, path), cmake };
}

/** Open MPI's header makes a program use `ompi_` names, so objects without any are MPICH's. */
function mpiWrapper(link: Link, language: Language): Provider | undefined {
  const { machine, command, symbols } = link;
  const isOpenMpi = [...symbols.keys()].some((name) => name.startsWith('ompi_'));
  const name = MPI_WRAPPERS[language];
  const driver = [`${name}.${isOpenMpi ? 'openmpi' : 'mpich'}`, name].find((each) =>
    findProgram(machine, command.folder, each),
  );
  const isDefault = driver && findProgram(machine, '/', driver) === findProgram(machine, '/', name);
  const evidence =
    'the wrapper must be that of the MPI whose header the objects were compiled with';
  const cmake = linking(link, 'MPI::MPI_<LANG>');
  const chosen = isDefault || language === 'fortran' ? name : driver;
  return driver
    ? { name: 'MPI', path: null, word: '-lmpi', driver: chosen, cmake, evidence }
    : undefined;
}

function runtimeProvider(link: Link, name: string): Provider | undefined {
  const program = link.command.words[0] ?? '';
  const driver = driverNamed(program);
  const [, runtime, flag, imported] = FLAGS.find(([names]) => names.test(name)) ?? [];
  const takesFlags = ['gcc', 'clang', 'mpi'].includes(driver?.family ?? '');
  if (runtime && flag && takesFlags && !link.command.words.includes(flag)) {
    const cmake = imported ? linking(link, imported) : `add ${flag} to target_link_options`;
    return { name: runtime, path: null, word: flag, cmake };
  }
  if (driver?.family === 'gcc' && MPI_NAME.test(name)) return mpiWrapper(link, driver.language);

  const library = [
    ...COMMON_LIBRARIES.slice(0, 1),
    ...LANGUAGE_RUNTIMES.map(([each]) => each),
    ...COMMON_LIBRARIES,
  ].find((each) => wouldDefine(link, `-l${each}`, name));
  if (!library) return undefined;
  const found = {
    name: `lib${library}`,
    path: filesBehind(link, `-l${library}`)[0]?.path ?? null,
    word: `-l${library}`,
  };
  const [, language, cmakeName] = LANGUAGE_RUNTIMES.find(([each]) => each === library) ?? [];
  if (!language) return { ...found, cmake: linking(link, library) };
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
  const plain = foundAt.replace(/\.so\.[\d.]+$/, '.so');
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
  return [...given, ...own.map(({ foundAt }) => dirname(foundAt)), command.folder];
});

const nearbyFiles = perObject((link: Link) => [
  ...filesIn(link, nearbyFolders(link), /^lib.+\.(so|a)$/),
  // An object with a `main` belongs to another program.
  ...filesIn(link, nearbyFolders(link), /\.o$/).filter((path) => !wouldDefine(link, path, 'main')),
]);

const systemFiles = perObject((link: Link) =>
  filesIn(link, [...link.searchFolders, CUDA_FOLDER], /^lib.+\.so$/).filter(
    // These define the C library's names anew, to watch its calls.
    (path) => !/lib([altm]|hwa|ub)san\.so$/.test(path),
  ),
);

/** The runtimes, and what the line's libraries load: where a symbol most likely belongs. */
export function obviousProvider(link: Link, { name }: LinkSymbol): Provider | undefined {
  return runtimeProvider(link, name) ?? indirectProvider(link, name);
}

export function nearbyProvider(link: Link, { name }: LinkSymbol): Provider | undefined {
  const path = nearbyFiles(link).find((each) => wouldDefine(link, each, name));
  return path === undefined ? undefined : fileProvider(link, path);
}

/** The index, and then every library that `-l` could find. */
export function distantProvider(
  { link, catalog }: LinkRuleInput,
  { name }: LinkSymbol,
): Provider | undefined {
  const known = catalog
    .definersOf(name)
    .toSorted((a, b) => Number(isInStubsFolder(a)) - Number(isInStubsFolder(b)));
  const fits = (path: string) => path !== link.settings.output && wouldDefine(link, path, name);
  const path = known.find(fits) ?? systemFiles(link).find(fits);
  return path === undefined ? undefined : fileProvider(link, path);
}
