// A file's list of constructors names one that nothing defines, so the program dies before main.
import { constructorSymbols, lacksProgram, unresolvedBindings } from '../../analysis/unresolved.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { sourceOfInitializer } from '../../facts/symbol-names.ts';
import { ET } from '../../formats/elf/constants.ts';
import type { MissingInitializerCause } from '../../model/causes/loading.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { BINDING_CHANGES, unresolvedLens } from '../shared/declarations.ts';
import { failure, symbolList } from '../shared/wording.ts';
import { emptyConstructors } from './empty-constructors.ts';

interface Gap {
  object: LoadedObject;
  /** Empty if the linker left no trace of the name. */
  symbols: string[];
  /** The name that ld.so stops at; with none, it calls address 0. */
  strong: string | undefined;
  evidence: string[];
}

function unresolvedGap(object: LoadedObject, bindings: Binding[]): Gap {
  const references = bindings.map(({ reference }) => reference);
  const symbols = distinct(references.map(({ name }) => name));
  const strong = references.find(({ weak }) => !weak)?.name;
  const isListed = references.some(({ index }) => constructorSymbols(object.binary.elf).has(index));
  const where = isListed ? 'the constructor list (.init_array)' : 'the code';
  const evidence = [
    `${where} of ${object.name} names ${symbolList(symbols)}, which no object defines`,
  ];
  if (!strong) evidence.push('the reference is weak: ld.so leaves the slot 0, and then calls it');
  return { object, symbols, strong, evidence };
}

function linkedGaps({ program }: Process): Gap[] {
  const { binary } = program;
  if (binary.elf.header.type !== ET.EXEC || binary.probe(emptyConstructors) === 0) return [];
  const symbols = [...(binary.elf.symtab ?? [])]
    .filter(({ name, defined }) => !defined && sourceOfInitializer(name))
    .map(({ name }) => name);
  const evidence = [`the constructor list (.init_array) of ${program.name} holds address 0`];
  return [{ object: program, symbols, strong: undefined, evidence }];
}

function describe(
  process: Process,
  { object, symbols, strong, evidence }: Gap,
): Draft<MissingInitializerCause> {
  const files = distinct(symbols.flatMap((symbol) => sourceOfInitializer(symbol) ?? []));
  const sources = listed(files);
  const programMayDefine = lacksProgram(process) && !sources;
  return {
    cause: { kind: 'initializer-undefined', file: object.path, sources: files },
    severity: programMayDefine ? 'warning' : 'error',
    certainty: programMayDefine ? 'likely' : 'certain',
    message: sources
      ? `${object.name} lacks the static initializer of ${sources}`
      : `${object.name} lists a constructor that nothing defines`,
    symptom: strong
      ? `${failure(object)}: "undefined symbol: ${strong}".`
      : `A segmentation fault at address 0 ${object.dlopen ? 'in dlopen' : 'before main'}.`,
    evidence: programMayDefine
      ? [...evidence, 'it is inspected without its host, which may define the name']
      : evidence,
    fix: sources
      ? `Rebuild ${sources} without -Minline, or with a newer compiler, and relink ${object.name}.`
      : `Link the object file that defines it into ${object.name}. If the compiler dropped it, rebuild that file without -Minline, or with a newer compiler.`,
    commands: [],
    symbols,
    objects: [object.path],
  };
}

export const missingInitializer = {
  id: 'missing-initializer',
  side: 'host',
  subject: 'symbols',
  key: ({ file }) => [{ file }],
  explainedBy: BINDING_CHANGES,
  lens: unresolvedLens,
  probes: [emptyConstructors],
  check({ process }) {
    const byObject = groupBy(unresolvedBindings(process, 'initializer'), ({ from }) => from);
    const gaps = [...byObject].map(([object, bindings]) => unresolvedGap(object, bindings));
    return [...linkedGaps(process), ...gaps].map((gap) => describe(process, gap));
  },
} as const satisfies Rule<MissingInitializerCause>;
