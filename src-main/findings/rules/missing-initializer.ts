import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { Binding, LoadedObject, Process } from '../../loader/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { constructorSymbols, lacksHost, unresolvedBindings } from '../unresolved.ts';
import { failure, symbolList } from '../wording.ts';

/** `__sti___9_nbody_cpp_bc1207be` gives the length of the file's name, then the name without dots. */
function sourceFileOf(symbol: string): string | null {
  const [, length, rest] = /^__sti___(\d+)_(\w+)$/.exec(symbol) ?? [];
  if (rest) return rest.slice(0, Number(length)).replace(/_([^_]+)$/, '.$1');
  return /^_GLOBAL__sub_I_(.+\.\w+)$/.exec(symbol)?.[1] ?? null;
}

function describe(process: Process, object: LoadedObject, bindings: Binding[]): Draft {
  const references = bindings.map(({ reference }) => reference);
  const symbols = distinct(references.map(({ name }) => name));
  const sources = distinct(symbols.flatMap((symbol) => sourceFileOf(symbol) ?? []));
  const strong = references.find(({ weak }) => !weak);
  const isListed = references.some(({ index }) => constructorSymbols(object.binary.elf).has(index));
  const hostMayDefine = lacksHost(process) && sources.length === 0;
  return {
    severity: hostMayDefine ? 'warning' : 'error',
    certainty: hostMayDefine ? 'likely' : 'certain',
    message:
      sources.length > 0
        ? `${object.name} lacks the static initializer of ${listed(sources)}`
        : `${object.name} lists a constructor that nothing defines: ${symbolList(symbols)}`,
    symptom: strong
      ? `${failure(object)}: "undefined symbol: ${strong.name}".`
      : `A segmentation fault at address 0 ${object.dlopen ? 'in dlopen' : 'before main'}.`,
    evidence: [
      `${isListed ? 'the constructor list (.init_array)' : 'the code'} of ${object.name} names ${symbolList(symbols)}, which no object defines`,
      ...(strong ? [] : ['the reference is weak: ld.so leaves the slot 0, and then calls it']),
      ...(hostMayDefine ? ['it is inspected without its host, which may define the name'] : []),
    ],
    fix:
      sources.length > 0
        ? `Rebuild ${listed(sources)} without -Minline, or with a newer compiler, and relink ${object.name}.`
        : `Link the object file that defines it into ${object.name}. If the compiler dropped it, rebuild that file without -Minline, or with a newer compiler.`,
    commands: [],
    symbols,
    objects: [object.path],
    tryFix: null,
  };
}

export const missingInitializer: Rule = {
  id: 'missing-initializer',
  check({ process }) {
    const byObject = groupBy(unresolvedBindings(process, 'initializer'), ({ from }) => from);
    return [...byObject].map(([object, bindings]) => describe(process, object, bindings));
  },
};
