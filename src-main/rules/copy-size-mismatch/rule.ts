import { describePlace, pathsOf } from '../../analysis/objects.ts';
import { groupBy } from '../../base/collections.ts';
import type { LoadedObject, Process, Reference } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { environmentsLoading, alternativesTo } from '../shared/alternatives.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { workingFix } from '../shared/try-fix.ts';
import { exportCommands, firstLines, shortName, symbolList } from '../shared/wording.ts';

interface Mismatch {
  library: LoadedObject;
  reference: Reference;
  reserved: number;
  defined: number;
}

function mismatches({ program }: Process): Mismatch[] {
  return program.bindings.flatMap(({ reference, to, definition }) => {
    if (reference.relocationClass !== 'copy' || !to?.symbols || !program.symbols) return [];
    const reserved = program.symbols.table.size(reference.index);
    const defined = to.symbols.table.size(definition);
    return reserved === defined ? [] : [{ library: to, reference, reserved, defined }];
  });
}

function describe(input: RuleInput, library: LoadedObject, found: Mismatch[]): Draft {
  const { process } = input;
  const { program } = process;
  const grown = found.find(({ reserved, defined }) => defined > reserved);
  const symbols = found.map(({ reference }) => reference.name);
  const matching = alternativesTo(input, library.name, library.loadedBy ?? program).filter(
    (alternative) =>
      found.every(({ reference, reserved }) =>
        alternative.symbols
          .named(reference)
          .some((index) => alternative.symbols.table.size(index) === reserved),
      ),
  );
  const tryFix = workingFix(process, environmentsLoading(process, matching), (changed) =>
    mismatches(changed).every(({ reference }) => !symbols.includes(reference.name)),
  );
  return {
    severity: grown ? 'error' : 'warning',
    certainty: 'certain',
    message: `${program.name} was linked for another size of ${symbolList(symbols)} than ${library.name} has`,
    symptom: grown
      ? `ld.so says "Symbol \`${grown.reference.name}' has different size in shared object, consider re-linking", and the library reads and writes past the end of the variable.`
      : 'The end of the variable is left zero, with no message.',
    evidence: [
      ...firstLines(
        found.map(
          ({ reference, reserved, defined }) =>
            `${shortName(reference.name)} has ${reserved} bytes in ${program.name} and ${defined} in ${library.name}`,
        ),
      ),
      `${library.path} was chosen through ${describePlace(library.place)}`,
      ...matching.slice(0, 1).map(({ path }) => `${path} has the size that was linked for`),
    ],
    fix: `Rebuild and relink ${program.name} against this ${library.name}, or run it with the one it was linked with.`,
    commands: tryFix ? exportCommands(process, tryFix) : [],
    symbols,
    objects: pathsOf([program, library]),
    tryFix,
  };
}

export const copySizeMismatch = {
  id: 'copy-size-mismatch',
  side: 'host',
  subject: 'symbols',
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  check(input) {
    const byLibrary = groupBy(mismatches(input.process), ({ library }) => library);
    return [...byLibrary].map(([library, found]) => describe(input, library, found));
  },
} as const satisfies Rule;
