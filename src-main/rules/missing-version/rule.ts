import { describePlace, exportsName, namesIn, namesOf, pathsOf } from '../../analysis/objects.ts';
import { expectedLibrary, unresolvedBindings } from '../../analysis/unresolved.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { Binding, LoadedObject, MissingVersion, Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import * as files from '../shared/alternatives.ts';
import { familyLens } from '../shared/declarations.ts';
import { workingFix } from '../shared/try-fix.ts';
import { exportCommands, failure, symbolList } from '../shared/wording.ts';

/** All that one library was expected to have, and has not. */
interface Shortfall {
  library: LoadedObject;
  versions: MissingVersion[];
  bindings: Binding[];
}

function shortfalls(process: Process): Shortfall[] {
  const versions = process.missingVersions.filter(({ version }) => !version.weak);
  const bindings = groupBy(unresolvedBindings(process, 'version'), expectedLibrary);
  return distinct([...versions.map(({ library }) => library), ...bindings.keys()])
    .filter((library) => library !== null)
    .map((library) => ({
      library,
      versions: versions.filter((missing) => missing.library === library),
      bindings: bindings.get(library) ?? [],
    }));
}

function symptomOf({ library, versions, bindings }: Shortfall): string {
  const fatal = versions.find(({ effect }) => effect === 'fatal');
  if (fatal) {
    return `${failure(fatal.neededBy)}: "${library.name}: version \`${fatal.version.name}' not found".`;
  }
  if (versions.some(({ effect }) => effect === 'assertion')) {
    return 'ld.so aborts: "Inconsistency detected by ld.so: dl-lookup.c: check_match: Assertion failed".';
  }
  const reference = bindings[0]?.reference;
  return reference
    ? `"undefined symbol: ${reference.name}, version ${reference.version?.name}", at start-up or at the first call.`
    : `ld.so prints "${library.name}: no version information available", and goes on.`;
}

function completeAlternatives(input: RuleInput, { library, versions, bindings }: Shortfall) {
  const requester = library.loadedBy ?? input.process.program;
  const needed = [
    ...versions.map(({ version }) => version.name),
    ...bindings.flatMap(({ reference }) => reference.version?.name ?? []),
  ];
  return files
    .alternativesTo(input, library.name, requester)
    .filter(
      ({ symbols }) =>
        needed.every((name) => symbols.versions.defined.has(name)) &&
        bindings.every(({ reference }) => exportsName(symbols, reference)),
    );
}

function describe(input: RuleInput, shortfall: Shortfall): Draft {
  const { process } = input;
  const { library, versions, bindings } = shortfall;
  const users = [...versions.map(({ neededBy }) => neededBy), ...bindings.map(({ from }) => from)];
  const symbols = namesIn(bindings);
  const lacking = distinct(versions.map(({ version }) => version.name));
  const isFatal = bindings.length > 0 || versions.some(({ effect }) => effect !== 'complaint');
  const [, ...offered] = library.symbols?.versions.defined ?? [];
  const [alternative] = completeAlternatives(input, shortfall);
  const tryFix = workingFix(
    process,
    files.environmentsLoading(process, alternative ? [alternative] : []),
    (changed) => shortfalls(changed).every((each) => each.library.name !== library.name),
  );
  const what = lacking.length > 0 ? `version ${listed(lacking)}` : symbolList(symbols);
  return {
    severity: isFatal ? 'error' : 'warning',
    certainty: 'certain',
    message: `${library.name} lacks ${what}, needed by ${namesOf(users)}`,
    symptom: symptomOf(shortfall),
    evidence: [
      `${library.path} was chosen through ${describePlace(library.place)}`,
      offered.length > 0
        ? `its last versions are ${listed(offered.slice(-3))}`
        : 'it defines no versions at all',
      ...(lacking.length > 0 && symbols.length > 0 ? [`needed for ${symbolList(symbols)}`] : []),
      alternative
        ? `${files.describeAlternative(alternative)} has what it lacks`
        : 'no other known copy has it',
    ],
    fix: alternative
      ? files.replacementAdvice(library, alternative)
      : `Put the ${library.name} that ${namesOf(users)} was linked with first on the search path (load its module, unload the other), or rebuild against this one.`,
    commands: tryFix ? exportCommands(process, tryFix) : [],
    symbols,
    objects: pathsOf([library, ...users]),
    tryFix,
  };
}

export const missingVersion = {
  id: 'missing-version',
  side: 'host',
  subject: 'symbols',
  explainedBy: ['file', 'winner'],
  lens: (symbol) => familyLens(symbol) ?? symbol,
  check: (input) => shortfalls(input.process).map((shortfall) => describe(input, shortfall)),
} as const satisfies Rule;
