// Definitions that a reference would have found, had the two sides spelled the name alike.
import { definedNames, dependencyTree, exportsName } from '../../analysis/objects.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { RuleInput } from '../rule.ts';
import {
  MISMATCH_ADVICE,
  cxxLookalike,
  cxxMismatch,
  fortranSpellings,
} from '../shared/spellings.ts';
import { shortName } from '../shared/wording.ts';

export interface NearMiss {
  evidence: string;
  fix: string;
}

const EXPORT_ADVICE =
  'Export it: give it default visibility, and list it in the version script if there is one.';

function fortranMiss({ process, catalog }: RuleInput, symbol: string): NearMiss | undefined {
  for (const [name, kind] of fortranSpellings(symbol)) {
    const hashed = hashedName(name);
    const loaded = process.objects.find(({ symbols }) => exportsName(symbols, hashed));
    const definer = loaded?.name ?? catalog.definersOf(name)[0];
    if (definer)
      return { evidence: `${definer} defines ${name}, not ${symbol}`, fix: MISMATCH_ADVICE[kind] };
  }
  return undefined;
}

function cxxMiss(objects: LoadedObject[], symbol: string): NearMiss | undefined {
  const isAlike = cxxLookalike(symbol);
  if (!isAlike) return undefined;
  for (const { name, symbols } of objects) {
    const found = symbols && definedNames(symbols).find(isAlike);
    if (!found) continue;
    const evidence = `${name} defines ${shortName(found)}, not ${shortName(symbol)}`;
    return { evidence, fix: MISMATCH_ADVICE[cxxMismatch(symbol, found)] };
  }
  return undefined;
}

function hiddenMiss(referrer: LoadedObject, symbol: string): NearMiss | undefined {
  for (const { name, binary } of dependencyTree(referrer)) {
    const table = binary.elf.symtab;
    if (!table?.strings.bytes.buffer.includes(`${symbol}\0`)) continue;
    for (const { name: found, binding, type, defined } of table) {
      if (found !== symbol || !defined || binding !== STB.LOCAL || type === STT.FILE) continue;
      return { evidence: `${name} has ${shortName(symbol)}, but hidden`, fix: EXPORT_ADVICE };
    }
  }
  return undefined;
}

export function nearMiss(input: RuleInput, referrer: LoadedObject, symbol: string) {
  return (
    hiddenMiss(referrer, symbol) ?? fortranMiss(input, symbol) ?? cxxMiss(referrer.scope, symbol)
  );
}
