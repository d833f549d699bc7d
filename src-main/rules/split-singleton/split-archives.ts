// One static library is linked into two plug-ins, or into a plug-in and its program. Each then runs
// its own copy of that code on its own variables, and no lookup ever shows it.
import { liveObjects } from '../../analysis/objects.ts';
import { isDefinedFunction } from '../../analysis/own-calls.ts';
import { canSeeEachOther } from '../../analysis/variables/copies.ts';
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { STB } from '../../formats/elf/constants.ts';
import type { SplitSingletonCause } from '../../model/causes/binding.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { narrowable } from '../shared/narrowing.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { symbolList } from '../shared/wording.ts';
import { contentsOf } from './contents.ts';

/** The strong functions that a plug-in looks up and finds in itself. Its entry points are not. */
function ownFunctions(plugin: LoadedObject) {
  const table = plugin.symbols?.table;
  return plugin.bindings.flatMap(({ to, definition, reference }) => {
    if (!table || to !== plugin || table.binding(definition) !== STB.GLOBAL) return [];
    const isOwn = isDefinedFunction(table, definition) && !isLinkerMade(reference.name);
    return isOwn ? { reference, size: table.size(definition) } : [];
  });
}

interface SplitVariable {
  name: string;
  plugin: LoadedObject;
  other: LoadedObject;
  functions: string[];
}

function splitWith(plugin: LoadedObject, other: LoadedObject): SplitVariable[] {
  const isProgram = other.role === 'program';
  const functions = ownFunctionsOf(plugin)
    .filter(({ reference, size }) => {
      const { symbols, binary } = other;
      if (symbols?.named(reference).some((index) => symbols.table.size(index) === size))
        return true;
      return isProgram && contentsOf(binary.elf).functions.get(reference.name) === size;
    })
    .map(({ reference }) => reference.name);
  if (functions.length === 0) return [];
  const theirs = contentsOf(other.binary.elf).variables;
  const joined = new Set(
    plugin.bindings.flatMap(({ to, reference }) => (to === plugin ? [] : reference.name)),
  );
  return [...contentsOf(plugin.binary.elf).variables]
    .filter(([key, name]) => theirs.has(key) && !joined.has(name))
    .map(([, name]) => ({ name, plugin, other, functions }));
}

const ownFunctionsOf = perObject(ownFunctions);

interface SplitArchive {
  holders: { name: string; path: string }[];
  symbols: string[];
  functions: string[];
  /** Set if the program is a holder. */
  program?: LoadedObject;
  isDeep?: boolean;
}

export function describeArchive(split: SplitArchive): Hazard<SplitSingletonCause> {
  const { holders, symbols, functions, program, isDeep } = split;
  const shared = 'Build the common code as one shared library, and link each with that.';
  const paths = distinct(holders.map(({ path }) => path));
  return {
    cause: {
      kind: 'archive-split',
      symbol: symbols[0] ?? '',
      file: paths[0] ?? '',
      holders: paths,
    },
    severity: program && !isDeep ? 'warning' : 'note',
    certainty: 'likely',
    consequence: 'What one file sets up, the other will not see',
    message: `${listed(holders.map(({ name }) => name))} each hold the same code, with its own ${symbolList(symbols)}`,
    symptom: `${program ? '' : 'None, if each is meant to have its own. Otherwise: '}What one of them registers or sets up, the other does not see.`,
    evidence: [
      `each defines ${symbolList(functions)}, of the same size, as when one archive is linked into both`,
      program && !isDeep
        ? `${program.name} does not export its copy, so the plug-in finds its own`
        : 'they are opened in separate scopes, so each finds its own copy',
    ],
    fix:
      program && !isDeep
        ? `${shared} Or link ${program.name} with -rdynamic, so that the plug-in uses its copy.`
        : shared,
    commands: program && !isDeep ? ['-rdynamic'] : [],
    symbols,
    objects: paths,
  };
}

function describe(splits: SplitVariable[]): Hazard<SplitSingletonCause> {
  const holders = distinct(splits.flatMap(({ other, plugin }) => [other, plugin]));
  return describeArchive({
    holders,
    symbols: distinct(splits.map(({ name }) => name)),
    functions: distinct(distinct(splits.map((split) => split.functions)).flat()),
    program: holders.find(({ role }) => role === 'program'),
    isDeep: splits.some(({ plugin }) => plugin.dlopen?.request.deepbind),
  });
}

export function splitArchives(input: RuleInput): Draft<SplitSingletonCause>[] {
  const { process } = input;
  const plugins = liveObjects(process).filter(({ role }) => role === 'dlopen');
  const splits = plugins.flatMap((plugin, position) => {
    const withProgram = splitWith(plugin, process.program);
    if (withProgram.length > 0) return withProgram;
    const inOtherScopes = plugins
      .slice(0, position)
      .filter((other) => !canSeeEachOther(plugin, other));
    return inOtherScopes.flatMap((other) => splitWith(plugin, other));
  });
  const groups = groupBy(splits, ({ other }) => other === process.program);
  return [...groups.values()].map((group) =>
    narrowable(group, (some) => weighed(input, describe(some))),
  );
}
