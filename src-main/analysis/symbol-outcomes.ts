import { cached, perObject } from '../base/collections.ts';
import { SHN, STB, STT } from '../formats/elf/constants.ts';
import type { DynamicSymbols } from '../formats/elf/dynamic-symbols.ts';
import type { Binding, LoadedObject, Process } from '../model/process.ts';
import { isExported } from '../sources/ld-so/match.ts';
import { selfBoundUsers, splitSymbols } from './variables/copies.ts';

/** What becomes of one name across a whole process. */
export interface SymbolOutcome {
  name: string;
  type: 'function' | 'data' | 'other';
  binding: 'global' | 'weak' | 'unique';
  /** `optional`: only weak references, and no definer. */
  state: 'bound' | 'unreferenced' | 'unresolved' | 'optional' | 'split';
  definers: LoadedObject[];
  winners: LoadedObject[];
  referrers: LoadedObject[];
  /** Some definition is an ordinary one, which no compiler emits twice on purpose. */
  hasStrongDefinition: boolean;
  isCopied: boolean;
}

function typeOf(type: number): SymbolOutcome['type'] {
  if (type === STT.FUNC || type === STT.GNU_IFUNC) return 'function';
  return type === STT.OBJECT || type === STT.TLS || type === STT.COMMON ? 'data' : 'other';
}

/** Leaves out the symbol that the linker adds for each version it defines. */
export function isDefinition({ table, versions }: DynamicSymbols, index: number): boolean {
  if (!table.isDefined(index) || !isExported(table, index)) return false;
  return table.section(index) !== SHN.ABS || !versions.defined.has(table.name(index));
}

function addOnce(objects: LoadedObject[], object: LoadedObject): void {
  if (objects.at(-1) !== object && !objects.includes(object)) objects.push(object);
}

function blank(name: string, type: number): SymbolOutcome {
  return {
    name,
    type: typeOf(type),
    binding: 'global',
    state: 'unreferenced',
    definers: [],
    winners: [],
    referrers: [],
    hasStrongDefinition: false,
    isCopied: false,
  };
}

function addDefinitions(outcomes: Map<string, SymbolOutcome>, object: LoadedObject): void {
  const { symbols } = object;
  for (let index = 1; symbols && index < symbols.table.count; index++) {
    if (!isDefinition(symbols, index)) continue;
    const name = symbols.table.name(index);
    const outcome = cached(outcomes, name, () => blank(name, symbols.table.type(index)));
    addOnce(outcome.definers, object);
    const binding = symbols.table.binding(index);
    if (binding === STB.GLOBAL) outcome.hasStrongDefinition = true;
    else if (binding === STB.GNU_UNIQUE) outcome.binding = 'unique';
    else if (outcome.binding === 'global') outcome.binding = 'weak';
  }
}

function addBinding(outcomes: Map<string, SymbolOutcome>, { from, reference, to }: Binding): void {
  const { name, index, weak, relocationClass } = reference;
  const outcome = cached(outcomes, name, () => ({
    ...blank(name, from.symbols?.table.type(index) ?? STT.NOTYPE),
    binding: weak ? 'weak' : 'global',
  }));
  if (outcome.referrers.at(-1) !== from) outcome.referrers.push(from);
  if (!to) {
    if (!weak) outcome.state = 'unresolved';
    else if (outcome.state === 'unreferenced') outcome.state = 'optional';
    return;
  }
  if (outcome.state !== 'unresolved') outcome.state = 'bound';
  // A copy relocation reads the original once; the copy is the one that is used.
  const winner = relocationClass === 'copy' ? from : to;
  outcome.isCopied ||= relocationClass === 'copy';
  if (outcome.definers.includes(winner)) addOnce(outcome.winners, winner);
}

/** Every name that an object of the process exports or refers to, sorted. */
export const outcomesOf = perObject((process: Process): SymbolOutcome[] => {
  const outcomes = new Map<string, SymbolOutcome>();
  for (const object of process.objects) addDefinitions(outcomes, object);
  for (const { bindings } of process.objects) {
    for (const binding of bindings) addBinding(outcomes, binding);
  }
  for (const name of splitSymbols(process)) {
    const outcome = cached(outcomes, name, () => blank(name, STT.OBJECT));
    outcome.state = 'split';
    for (const user of selfBoundUsers(process, name)) {
      for (const role of [outcome.definers, outcome.winners, outcome.referrers])
        addOnce(role, user);
    }
  }
  const sorted = [...outcomes.keys()].sort().flatMap((name) => outcomes.get(name) ?? []);
  for (const { state, winners, definers } of sorted) {
    if (state === 'unreferenced') winners.push(...definers.slice(0, 1));
  }
  return sorted;
});

export function shadowedIn({ definers, winners }: SymbolOutcome): LoadedObject[] {
  return definers.filter((definer) => !winners.includes(definer));
}
