// Definitions that a reference would have found, had the two sides spelled the name alike.
import { definedNames, dependencyTree, exportsName } from '../../analysis/objects.ts';
import { distinct } from '../../base/collections.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import { shortName } from '../shared/wording.ts';

export interface NearMiss {
  evidence: string;
  fix: string;
}

const FIXES = {
  module: 'Build both sides with the same Fortran compiler: each spells module names its own way.',
  underscore:
    'Make both sides agree on trailing underscores and case: use bind(C), or the same -f[no-]underscoring setting.',
  abi: 'Build both sides with the same -D_GLIBCXX_USE_CXX11_ABI setting.',
  linkage: 'Declare the function extern "C" on both sides, or on neither.',
  signature: 'Rebuild both sides against the same header: their declarations differ.',
  hidden:
    'Export it: give it default visibility, and list it in the version script if there is one.',
};

const MODULE_SPELLINGS = [
  /^__(\w+?)_MOD_(\w+)$/,
  /^(\w+?)_mp_(\w+)_$/,
  /^_QM([a-z\d_]+)[PE](\w+)$/,
];

/** nvfortran's `m_p_` does not show where the module's name ends, so every split is tried. */
function moduleSplits(symbol: string): [module: string, member: string][] {
  for (const spelling of MODULE_SPELLINGS) {
    const [, module, member] = spelling.exec(symbol) ?? [];
    if (module && member) return [[module, member]];
  }
  if (!/^[a-z]\w{0,128}_$/.test(symbol)) return [];
  const words = symbol.slice(0, -1).split('_');
  return words
    .slice(1)
    .map((_, at) => [words.slice(0, at + 1).join('_'), words.slice(at + 1).join('_')]);
}

function fortranSpellings(symbol: string): [name: string, fix: string][] {
  if (symbol.startsWith('_Z')) return [];
  const bare = symbol.replace(/_+$/, '').toLowerCase();
  const plain = [bare, `${bare}_`, `${bare}__`, bare.toUpperCase()];
  const inModule = moduleSplits(symbol).flatMap(([module, member]) => [
    `__${module}_MOD_${member}`,
    `${module}_mp_${member}_`,
    `${module}_${member}_`,
    `_QM${module}P${member}`,
  ]);
  const paired = (names: string[], fix: string) =>
    distinct(names)
      .filter((name) => name !== symbol)
      .map((name): [string, string] => [name, fix]);
  return [...paired(plain, FIXES.underscore), ...paired(inModule, FIXES.module)];
}

function fortranMiss({ process, catalog }: RuleInput, symbol: string): NearMiss | undefined {
  for (const [name, fix] of fortranSpellings(symbol)) {
    const hashed = hashedName(name);
    const loaded = process.objects.find(({ symbols }) => exportsName(symbols, hashed));
    const definer = loaded?.name ?? catalog.definersOf(name)[0];
    if (definer) return { evidence: `${definer} defines ${name}, not ${symbol}`, fix };
  }
  return undefined;
}

/** A C++ name without its parameters and ABI marks. */
function plainName(symbol: string): string {
  return readableName(symbol).replace(/\(.*|\[abi:\w+\]|__cxx11::/g, '');
}

function cxxFix(wanted: string, found: string): string {
  if (wanted.startsWith('_Z') !== found.startsWith('_Z')) return FIXES.linkage;
  return wanted.includes('cxx11') === found.includes('cxx11') ? FIXES.signature : FIXES.abi;
}

function cxxMiss(objects: LoadedObject[], symbol: string): NearMiss | undefined {
  const wanted = plainName(symbol);
  const identifier = /(\w+)(<.*>)?$/.exec(wanted)?.[1];
  if (!identifier) return undefined;
  const mangled = `${identifier.length}${identifier}`;
  const isAlike = (name: string) =>
    name !== symbol && (name === wanted || (name.includes(mangled) && plainName(name) === wanted));
  for (const { name, symbols } of objects) {
    const found = symbols && definedNames(symbols).find(isAlike);
    if (!found) continue;
    const evidence = `${name} defines ${shortName(found)}, not ${shortName(symbol)}`;
    return { evidence, fix: cxxFix(symbol, found) };
  }
  return undefined;
}

function hiddenMiss(referrer: LoadedObject, symbol: string): NearMiss | undefined {
  for (const { name, binary } of dependencyTree(referrer)) {
    const table = binary.elf.symtab;
    if (!table?.strings.bytes.buffer.includes(`${symbol}\0`)) continue;
    for (const { name: found, binding, type, defined } of table) {
      if (found !== symbol || !defined || binding !== STB.LOCAL || type === STT.FILE) continue;
      return { evidence: `${name} has ${shortName(symbol)}, but hidden`, fix: FIXES.hidden };
    }
  }
  return undefined;
}

export function nearMiss(input: RuleInput, referrer: LoadedObject, symbol: string) {
  return (
    hiddenMiss(referrer, symbol) ?? fortranMiss(input, symbol) ?? cxxMiss(referrer.scope, symbol)
  );
}
