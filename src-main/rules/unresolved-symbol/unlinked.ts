// The library that has the symbols was left off the link. A shared library links without it all
// the same, since the linker takes it that the program will supply the rest.
import { basename, dirname } from 'node:path';
import { exportsName, pathsOf, sonameOf } from '../../analysis/objects.ts';
import { distinct } from '../../base/collections.ts';
import { listed, shellWord } from '../../base/text.ts';
import type { CompilerRuntime } from '../../facts/compiler-runtimes.ts';
import { COMMON_SONAMES } from '../../facts/suppliers.ts';
import { UNPREFIXED_LIBRARY } from '../../facts/vendor-libraries.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Fix } from '../../model/fix.ts';
import type { Reference } from '../../model/process.ts';
import * as files from '../shared/alternatives.ts';
import { preloading } from '../shared/changes.ts';
import * as suppliers from '../shared/suppliers.ts';
import { runPathEntry } from '../shared/supply.ts';
import { linkFlag, runPathFlag, shortName, symbolList } from '../shared/wording.ts';
import { MOST_EXPLAINED, type Lack, type Remedy } from './lack.ts';

const MOST_DEFINERS_TRIED = 3;

/** A library to add to a link. */
interface Addition {
  /** What the fix calls it. */
  name: string;
  evidence: string;
  flags: string[];
  /** The name that the need would have, and what to preload; null for an archive. */
  need: { soname: string; preload: string } | null;
  /** Set if a search by the referrer would not find it. */
  runPath?: string;
}

function ofFile({ input, referrer }: Lack, path: string, evidence = ''): Addition {
  const { process } = input;
  const { machine } = process;
  const name = basename(path);
  const folder = machine.locate(dirname(path)).path;
  const linking = [shellWord(`-L${machine.spelledInside(folder)}`), linkFlag(name)];
  if (!files.loadableSymbols(process, path)) return { name, evidence, flags: linking, need: null };
  const soname = machine.open(machine.locate(path).path).elf.dynamic?.soname ?? name;
  const need = { soname, preload: path };
  const isSearched = referrer.searchPath.some(
    ({ directory }) => machine.locate(directory).path === folder,
  );
  if (isSearched) return { name, evidence, flags: linking, need };
  const runPath = runPathEntry(referrer.path, folder);
  return { name, evidence, flags: [...linking, runPathFlag(process, runPath)], need, runPath };
}

const searchedCopy = ({ input, referrer }: Lack, soname: string) =>
  files.alternativesTo(input, soname, referrer)[0];

function ofRuntime(lack: Lack, runtime: CompilerRuntime): Addition {
  const { name, sonames, flag, sign } = runtime;
  const called = lack.references
    .map((reference) => reference.name)
    .filter((each) => sign.test(each));
  const copy = sonames.map((soname) => searchedCopy(lack, soname)).find(Boolean);
  const [soname = ''] = sonames;
  const { need, runPath } = copy
    ? ofFile(lack, copy.path)
    : { need: { soname, preload: soname }, runPath: undefined };
  return {
    name: suppliers.howToLink(runtime),
    evidence: `${name} defines ${symbolList(distinct(called))}, and is not linked in`,
    flags: [flag, ...(runPath ? [runPathFlag(lack.input.process, runPath)] : [])],
    need,
    runPath,
  };
}

/** The system's libraries whose names suggest that they have a symbol. Opening all would take seconds. */
function likelyInSystem({ input, referrer }: Lack, symbol: string): string[] {
  const word = symbol.replace(/^_Z(NK?)?\d+|^_+/, '').toLowerCase();
  const isLikely = (file: string) => {
    const stem = /^lib([a-z]{3,})[\w.+-]*\.so\.\d+$/i.exec(file)?.[1]?.toLowerCase();
    return stem !== undefined && (word.startsWith(stem) || UNPREFIXED_LIBRARY.test(file));
  };
  return referrer.searchPath
    .filter(({ rule }) => rule === 'default')
    .flatMap(({ directory }) =>
      files
        .namesInFolder(input.process.machine, directory)
        .filter(isLikely)
        .map((file) => `${directory}/${file}`),
    )
    .filter((path) => exportsName(files.loadableSymbols(input.process, path), hashedName(symbol)))
    .slice(0, 1);
}

/** The known libraries that define a name, those that have most of `wanted` first. */
function definersOf(lack: Lack, name: string, wanted: Reference[]) {
  const { process, catalog } = lack.input;
  const loaded = new Set(pathsOf(process.objects));
  const sonames = new Set(process.objects.map(sonameOf));
  const indexed = suppliers.indexedSuppliers(catalog, name).real;
  const known = (indexed.length > 0 ? indexed : likelyInSystem(lack, name)).filter(
    (path) => !loaded.has(path),
  );
  const shared = known.flatMap((path) => {
    const symbols = files.loadableSymbols(process, path);
    // Skip other builds of a loaded library: ld.so loads only one file for each soname.
    if (
      !symbols ||
      sonames.has(process.machine.open(process.machine.locate(path).path).elf.dynamic?.soname ?? '')
    )
      return [];
    const copy = { path, symbols, whereabouts: null };
    return [{ path, met: wanted.filter((reference) => files.meets(copy, reference)) }];
  });
  const archives = known
    .filter((path) => path.endsWith('.a'))
    .map((path) => ({ path, met: [] as Reference[] }));
  return [...shared.sort((a, b) => b.met.length - a.met.length), ...archives];
}

/** Libraries that between them define what is lacking. `choice` picks among several definers. */
function additionsFor(lack: Lack, choice: number): Addition[] {
  const { referrer, references } = lack;
  const inScope = new Set(referrer.scope.map(sonameOf));
  const names = references.map(({ name }) => name);
  const runtimeOf = suppliers.runtimesFor(names, referrer.binary);
  const runtimes = distinct(runtimeOf.values()).filter(({ sonames }) => sonames.length > 0);
  const unclaimed = names.filter((name) => !runtimeOf.get(name)?.sonames.length);
  // If the runtime is already loaded and lacks the name, it is the wrong release, and no flag helps.
  const absent = runtimes.filter(({ sonames }) => !sonames.some((soname) => inScope.has(soname)));
  const additions = absent.map((runtime) => ofRuntime(lack, runtime));
  const left = new Set(absent.length === runtimes.length ? unclaimed : names);
  let rest = references.filter(({ name }) => left.has(name));
  for (const soname of COMMON_SONAMES.filter((each) => !inScope.has(each))) {
    const copy = rest.length > 0 ? searchedCopy(lack, soname) : undefined;
    const met = rest.filter((reference) => copy && files.meets(copy, reference));
    if (!copy || met.length === 0) continue;
    const flag = suppliers.flagForSoname(soname);
    const evidence = `${copy.path} defines ${symbolList(met.map(({ name }) => name))}`;
    additions.push({ ...ofFile(lack, copy.path, evidence), name: flag, flags: [flag] });
    rest = rest.filter((reference) => !met.includes(reference));
  }
  for (let asked = 0; rest[0] && asked < MOST_EXPLAINED; asked++) {
    const { name } = rest[0];
    const definers = definersOf(lack, name, rest);
    const definer = definers[choice] ?? definers[0];
    const evidence = `${shortName(name)} is defined by ${listed(definers.map(({ path }) => path))}`;
    if (definer) additions.push(ofFile(lack, definer.path, evidence));
    rest = rest.slice(1).filter((reference) => !definer?.met.includes(reference));
  }
  return [...new Map(additions.map((each) => [each.name, each])).values()];
}

const adviceFor = ({ referrer }: Lack, additions: Addition[]) => ({
  fix: `Link ${referrer.name} with ${listed(
    additions.map(({ name }) => name),
    Infinity,
  )}.`,
  commands: [distinct(additions.flatMap(({ flags }) => flags)).join(' ')],
});

function relinking(lack: Lack, additions: Addition[]): Fix {
  const rebuild = {
    file: lack.referrer.path,
    needsLast: additions.flatMap(({ need }) => need?.soname ?? []),
    runPathAdded: distinct(additions.flatMap(({ runPath }) => runPath ?? [])),
    flags: additions.flatMap(({ need, flags }) => (need ? [] : flags)),
  };
  return { ...adviceFor(lack, additions), rebuilds: [rebuild] };
}

/** The relink that makes the referrer need these shared libraries. */
export function linkingFixes(lack: Lack, paths: string[]): Fix[] {
  return [
    relinking(
      lack,
      paths.map((path) => ofFile(lack, path)),
    ),
  ];
}

export function unlinkedLibraries(lack: Lack): Remedy | undefined {
  const best = additionsFor(lack, 0);
  if (best.length === 0) return undefined;
  return {
    evidence: best.map(({ evidence }) => evidence),
    advice: adviceFor(lack, best),
    parties: [],
    *fixes() {
      for (let choice = 0; choice < MOST_DEFINERS_TRIED; choice++) {
        const additions = choice === 0 ? best : additionsFor(lack, choice);
        const paths = additions.flatMap(({ need }) => need?.preload ?? []);
        const environment = preloading(lack.input.process, ...paths);
        const stopgap = { environment, fix: `Preload ${listed(paths)}, which needs no relink.` };
        yield { ...relinking(lack, additions), also: [stopgap] };
        yield { ...stopgap, untried: adviceFor(lack, additions) };
      }
    },
  };
}
