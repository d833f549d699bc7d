// Where to get a library that is not found, and what to say when it cannot.
import { basename, dirname } from 'node:path';
import { denialsIn } from '../../analysis/denied.ts';
import { distinct } from '../../base/collections.ts';
import { listed, shellWord } from '../../base/text.ts';
import type { Fix } from '../../model/fix.ts';
import type { MissingLibrary, Process } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import * as files from '../shared/alternatives.ts';
import { notSearching, preloading } from '../shared/changes.ts';
import { buildTreeOf } from '../shared/provenance.ts';
import { prebuiltAs } from '../shared/reach.ts';
import { runPathFix, supply, type Supply } from '../shared/supply.ts';
import type { FailureGroup } from './groups.ts';
import { scanAdvice } from '../shared/scan-advice.ts';

const MOST_COPIES_TRIED = 4;

export interface Hints {
  /** Known copies of the first missing library, the best first. */
  copies: files.Alternative[];
  /** Files on its search path, or loaded, that differ from it in the version alone. */
  otherMajors: string[];
}

export function hintsFor(input: RuleInput, { name: asked, neededBy }: MissingLibrary): Hints {
  const { process, isTrial } = input;
  const name = basename(asked);
  const stem = /^.+?\.so(?=\.\d|$)/.exec(name)?.[0];
  if (isTrial) return { copies: [], otherMajors: [] };
  const searched = neededBy.searchPath.filter(({ rule }) => rule !== 'cache');
  const related = [
    ...process.objects.map(({ foundAt }) => foundAt),
    ...searched.flatMap(({ directory }) =>
      files.namesInFolder(process.machine, directory).map((each) => `${directory}/${each}`),
    ),
  ].filter((path) => stem && (basename(path) === stem || basename(path).startsWith(`${stem}.`)));
  const libraries = related.flatMap((path) => {
    const symbols = basename(path) === name ? null : files.loadableSymbols(process, path);
    if (!symbols) return [];
    const { soname } = process.machine.open(process.machine.locate(path).path).elf.dynamic ?? {};
    return [{ path, symbols, soname, whereabouts: 'under another file name' }];
  });
  const majors = libraries.filter(({ soname, path }) => soname === basename(path));
  return {
    copies: [
      ...files.alternativesTo(input, name, neededBy),
      ...libraries.filter(({ soname }) => soname === name).slice(0, 1),
    ],
    otherMajors: [...new Map(majors.map(({ soname, path }) => [soname, path])).values()],
  };
}

function pathFix({ machine, program }: Process, supplied: Supply): Fix {
  const { folders, environment } = supplied;
  const tree = folders.map((folder) => buildTreeOf(machine, folder)).find(Boolean);
  const isOtherBuildTree = tree && !program.path.startsWith(`${tree}/`);
  const caveat = isOtherBuildTree
    ? ` That is a stopgap, since ${tree} is a build tree: install the library.`
    : '';
  return {
    environment,
    fix: `Add ${listed(folders, Infinity)} to the front of LD_LIBRARY_PATH.${caveat}`,
    also: runPathFix(supplied),
  };
}

/** ld.so takes a loaded library for any need that its soname fits, whatever the file is called. */
function preloadFix(process: Process, name: string, path: string): Fix {
  const fix = { environment: preloading(process, path), fix: `Preload ${path}.` };
  if (basename(path) === name) return fix;
  const link = `${dirname(path)}/${name}`;
  const untried = {
    fix: `for good, make the link ${name} to it, in a folder on the search path.`,
    commands: [
      `ln -s ${shellWord(basename(path))} ${shellWord(process.machine.spelledInside(link))}`,
    ],
  };
  return { ...fix, untried };
}

export function* fixesFor(
  input: RuleInput,
  { failures }: FailureGroup,
  hints: Hints,
): Generator<Fix> {
  const { process } = input;
  const [{ name, role, culprit }] = failures;
  const copies = hints.copies.slice(0, MOST_COPIES_TRIED);
  if (role === 'interpreter') return;
  if (role === 'preload') {
    const others = process.environment.preload.filter((each) => each !== name);
    const given = (preload: string[]) => ({ ...process.environment, preload });
    for (const { path } of copies) {
      yield { environment: given([path, ...others]), fix: `Name it in LD_PRELOAD as ${path}.` };
    }
    return;
  }
  if (name.includes('/')) return;
  // Try first for a fix that supplies every missing library, then for one that supplies only these.
  const own = failures.map((failure) => failure.name);
  const others = process.missing.map((each) => each.name).filter((each) => !own.includes(each));
  for (const leftOut of others.length > 0 ? [[], others] : [[]]) {
    for (const { path } of copies.filter((copy) => basename(copy.path) === name)) {
      const supplied = supply(input, [dirname(path)], leftOut);
      yield pathFix(process, supplied);
      if (/[:;]/.test(path)) yield* runPathFix(supplied);
    }
  }
  for (const { path } of copies) yield preloadFix(process, name, path);
  if (culprit) {
    const folder = dirname(culprit);
    yield {
      environment: notSearching(process, folder),
      fix: `Take ${folder} out of LD_LIBRARY_PATH.`,
    };
  }
}

function waysToSupply(
  { machine }: Process,
  { failures, product }: FailureGroup,
  hints: Hints,
  gone: string[],
): string {
  const [{ name, culprit, role, neededBy }] = failures;
  const names = distinct(failures.map((failure) => failure.name));
  const [copy] = hints.copies;
  const mayRebuild = prebuiltAs(machine, neededBy.path) === null;
  const scan = scanAdvice(machine, 'folder');
  if (role === 'interpreter') {
    return (
      'Run it on the system that it was built for (--sysroot checks it against one)' +
      (mayRebuild ? ', or relink it here.' : '.')
    );
  }
  if (culprit) return `Replace ${culprit} with a shared library, or take it off the search path.`;
  if (name.includes('/')) {
    const relink = `A linker records the path of a library that has no soname: give it one with -Wl,-soname, and link ${neededBy.name} again.`;
    return `Put the library at ${name}, or name it by its present path.${role === 'needed' && mayRebuild ? ` ${relink}` : ''}`;
  }
  if (copy?.path.includes(':')) {
    return `Rename ${dirname(copy.path)}, or reach it through a symbolic link: no search path can hold a colon.`;
  }
  if (product) {
    const where =
      gone.length > 0 ? ' It may lie anywhere, if its folders are in LD_LIBRARY_PATH.' : '';
    return `Load the module of ${product} that ${neededBy.name} was built with, or install it.${where}${scan}`;
  }
  if (hints.otherMajors.length > 0 && !copy) {
    const other = mayRebuild
      ? `rebuild ${neededBy.name} against`
      : `a build of ${neededBy.name} for`;
    return `Install the release that has ${name}, or ${other} the one that is here. Do not link one name to the other: their interfaces differ.`;
  }
  const which = copy ? ` that ${neededBy.name} was linked with` : '';
  return `Add the folder that holds ${which ? 'the ' : ''}${listed(names)}${which} to LD_LIBRARY_PATH (load its module), or install it.${scan}`;
}

/** What is advised when no fix could be tried, or none worked. */
export function suggestionFor(
  process: Process,
  group: FailureGroup,
  hints: Hints,
  gone: string[],
): string {
  const [{ tried, culprit }] = group.failures;
  const [denial] = culprit ? [] : denialsIn(process.machine, tried);
  if (denial?.kind === 'file') return `Ask the owner of ${denial.path} for permission to read it.`;
  const ways = waysToSupply(process, group, hints, gone);
  if (!denial) return ways;
  return `If it is in ${denial.path}, which you may not enter, ask that folder's owner for permission. If not: ${ways}`;
}
