// Where the symbols that an object lacks can be had.
import { basename, dirname } from 'node:path';
import {
  dependencyTree,
  describePlace,
  exportsName,
  liveObjects,
  pathsOf,
} from '../../analysis/objects.ts';
import { lacksProgram } from '../../analysis/unresolved.ts';
import { distinct } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import { listed, shellWord } from '../../base/text.ts';
import { STB } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import * as files from '../shared/alternatives.ts';
import { linkingFirst, reopening, workingFix } from '../shared/try-fix.ts';
import { exportCommands, linkFlag, shortName } from '../shared/wording.ts';
import { nearMiss, type NearMiss } from './near-misses.ts';

/** Hints cost a search each, and the first few symbols tell the story. */
const MOST_EXPLAINED = 4;

interface Lack {
  input: RuleInput;
  referrer: LoadedObject;
  symbols: string[];
}

interface Remedy {
  evidence: string[];
  fix: string;
  commands: string[];
  tryFix: Environment | null;
  parties: LoadedObject[];
}

function cure({ input, symbols }: Lack, candidates: Environment[]): Environment | null {
  const lacking = new Set(symbols);
  const isCured = (changed: Process) =>
    changed.objects.every(({ bindings }) =>
      bindings.every(({ to, reference }) => to || reference.weak || !lacking.has(reference.name)),
    );
  return workingFix(input.process, candidates, isCured);
}

/** The definer is loaded, but by a dlopen whose symbols others cannot see. */
function outOfScope(lack: Lack): Remedy | undefined {
  const { input, referrer, symbols } = lack;
  const names = symbols.slice(0, MOST_EXPLAINED).map(hashedName);
  const definer = liveObjects(input.process).find(
    (object) =>
      !referrer.scope.includes(object) && names.some((name) => exportsName(object.symbols, name)),
  );
  if (!definer?.dlopen) return undefined;
  const opened = basename(definer.dlopen.request.name);
  const isLater = definer.number > referrer.number;
  return {
    evidence: [
      `${definer.name} defines it, but is opened ${isLater ? 'later' : 'with RTLD_LOCAL'}`,
    ],
    fix: `Open ${opened} ${isLater ? 'first, ' : ''}with RTLD_GLOBAL, or link ${referrer.name} against ${definer.name}.`,
    commands: [linkFlag(definer.name)],
    tryFix: cure(lack, [
      reopening(input.process, [definer], { global: true }),
      linkingFirst(input.process, [definer.foundAt]),
    ]),
    parties: [definer],
  };
}

/** The program has the definition, but did not export it. */
function keptByProgram({ input, referrer, symbols }: Lack): Remedy | undefined {
  const { program } = input.process;
  if (referrer === program || lacksProgram(input.process)) return undefined;
  const wanted = new Set(symbols);
  const kept = attempt(() =>
    [...(program.binary.elf.symtab ?? [])].find(
      ({ name, defined, binding }) => defined && binding !== STB.LOCAL && wanted.has(name),
    ),
  );
  if (!kept || kept instanceof Error) return undefined;
  return {
    evidence: [`${program.name} defines ${shortName(kept.name)}, but does not export it`],
    fix: `Link ${program.name} with -rdynamic.`,
    commands: ['-rdynamic'],
    tryFix: null,
    parties: [program],
  };
}

/** Another build of a library that the referrer needs has the symbols. */
function otherBuild(lack: Lack): Remedy | undefined {
  const { input, referrer, symbols } = lack;
  const names = symbols.map(hashedName);
  for (const library of dependencyTree(referrer)) {
    if (library === referrer || !library.loadedBy) continue;
    const alternatives = files
      .alternativesTo(input, library.name, library.loadedBy)
      .filter((alternative) => names.every((name) => exportsName(alternative.symbols, name)));
    const [alternative] = alternatives;
    if (!alternative) continue;
    const tryFix = cure(lack, files.environmentsLoading(input.process, [alternative]));
    return {
      evidence: [
        `${library.path} was chosen through ${describePlace(library.place)}`,
        `${files.describeAlternative(alternative)} has what it lacks`,
      ],
      fix: files.replacementAdvice(library, alternative),
      commands: tryFix ? exportCommands(input.process, tryFix) : [],
      tryFix,
      parties: [library],
    };
  }
  return undefined;
}

function unlinkedLibrary(lack: Lack): Remedy | undefined {
  const { input, referrer, symbols } = lack;
  const loaded = new Set(pathsOf(input.process.objects));
  const isShared = (path: string) => files.loadableSymbols(input.process, path) !== null;
  const known = symbols.slice(0, MOST_EXPLAINED).flatMap((symbol) => {
    const definers = input.catalog
      .definersOf(symbol)
      .filter((path) => !loaded.has(path) && (path.endsWith('.a') || isShared(path)))
      .toSorted((a, b) => Number(isShared(b)) - Number(isShared(a)));
    const best = definers.find((path) => !files.isInStubsFolder(path));
    return best ? [{ symbol, definers, best }] : [];
  });
  const libraries = distinct(known.map(({ best }) => best));
  if (libraries.length === 0) return undefined;
  const flags = libraries.map(
    (path) => `${shellWord(`-L${dirname(path)}`)} ${linkFlag(basename(path))}`,
  );
  return {
    evidence: known.map(
      ({ symbol, definers }) => `${shortName(symbol)} is defined by ${listed(definers)}`,
    ),
    fix: `Link ${referrer.name} against ${listed(libraries.map((path) => basename(path)))}.`,
    commands: [flags.join(' ')],
    tryFix: cure(lack, [linkingFirst(input.process, libraries.filter(isShared))]),
    parties: [],
  };
}

function respelling({ input, referrer, symbols }: Lack): Remedy {
  const misses = symbols
    .slice(0, MOST_EXPLAINED)
    .map((symbol) => attempt(() => nearMiss(input, referrer, symbol)))
    .filter((miss): miss is NearMiss => miss !== undefined && !(miss instanceof Error));
  const general =
    `Link ${referrer.name} against the library that defines it, or use the builds of its ` +
    'libraries that it was linked with. `linkscope scan DIR` lets this check name the definers.';
  return {
    evidence: misses.map(({ evidence }) => evidence),
    fix: distinct(misses.map(({ fix }) => fix)).join(' ') || general,
    commands: [],
    tryFix: null,
    parties: [],
  };
}

/** The most direct explanation that fits. */
export function remedyFor(input: RuleInput, referrer: LoadedObject, symbols: string[]): Remedy {
  const lack = { input, referrer, symbols };
  return (
    outOfScope(lack) ??
    keptByProgram(lack) ??
    otherBuild(lack) ??
    unlinkedLibrary(lack) ??
    respelling(lack)
  );
}
