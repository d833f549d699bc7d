// A version script, or hidden visibility, gives a file of the user's its own copy of a plain global
// that the rest of the process shares. Two such variables may also only have a name in common.
import { liveObjects, namesOf, needsDirectly, pathsOf } from '../../analysis/objects.ts';
import { isPublished } from '../../analysis/origin.ts';
import { isDefinedFunction } from '../../analysis/own-calls.ts';
import { isWrittenBy } from '../../analysis/variables/access.ts';
import { canSeeEachOther, hiddenNamesakesOf } from '../../analysis/variables/copies.ts';
import type { Copies } from '../../analysis/variables/repeated.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { isLinkerMade } from '../../facts/linker-names.ts';
import { SHT } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { SplitSingletonCause } from '../../model/causes/binding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { narrowable } from '../shared/narrowing.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { symbolList } from '../shared/wording.ts';
import { contentsOf, variableKey } from './contents.ts';

interface HiddenSplit {
  name: string;
  hider: LoadedObject;
  /** It has the copy that the others use. */
  sharer: LoadedObject;
  /** The files whose code is seen to write either copy. */
  writers: LoadedObject[];
}

function splitsOf(process: Process, name: string, copies: Copies): HiddenSplit[] {
  const holders = [...copies.keys()];
  const isExporter = (object: LoadedObject) => copies.get(object)?.index !== 0;
  return holders.flatMap((hider) => {
    if (isExporter(hider) || isPublished(process.machine, hider.path)) return [];
    // A program exports only what its libraries ask for, so it hides nothing from a plug-in on purpose.
    const sharer = holders.find((other) =>
      hider.role === 'program'
        ? isExporter(other) && !other.dlopen
        : (isExporter(other) || other.role === 'program') && canSeeEachOther(hider, other),
    );
    const key = variableKey('', name, copies.get(hider)?.size ?? 0);
    if (!sharer || !contentsOf(sharer.binary.elf).variables.has(key)) return [];
    const hashed = hashedName(name);
    const usesShared = (object: LoadedObject) =>
      object === sharer || object.bindings.named(hashed).some(({ to }) => to === sharer);
    const writes = ({ binary }: LoadedObject) => isWrittenBy(binary, name);
    const other = liveObjects(process).find((object) => usesShared(object) && writes(object));
    const writers = [...(writes(hider) ? [hider] : []), ...(other ? [other] : [])];
    return writers.length > 0 ? { name, hider, sharer, writers } : [];
  });
}

/** The functions of the sharer that the hider has too, with the same size. */
function commonFunctions({ hider, sharer }: HiddenSplit): string[] {
  const table = hider.binary.elf.symbolSection(SHT.SYMTAB);
  const theirs = contentsOf(sharer.binary.elf).functions;
  const names: string[] = [];
  for (let index = 1; table && index < table.count; index++) {
    if (!isDefinedFunction(table, index) || table.size(index) === 0) continue;
    const name = table.name(index);
    if (theirs.get(name) === table.size(index) && !isLinkerMade(name)) names.push(name);
  }
  return names;
}

function describe(splits: HiddenSplit[]): Hazard<SplitSingletonCause> {
  const first = splits.reduce((a, b) => (b.writers.length > a.writers.length ? b : a));
  const { name, hider, sharer, writers } = first;
  const symbols = distinct([name, ...splits.map((split) => split.name)]);
  const functions = commonFunctions(first);
  const isSameCode = functions.length > 0 && writers.includes(hider);
  const linksSharer = needsDirectly(hider, sharer) && writers.length > 1;
  const isMeantAsOne = isSameCode || linksSharer;
  const symptom = 'What one of them sets, the other does not see.';
  return {
    cause: { kind: 'variable-split', symbol: name, file: hider.path, reason: 'hidden' },
    severity: isMeantAsOne ? 'warning' : 'note',
    certainty: 'likely',
    consequence: `${namesOf([sharer, hider])} will not share their state`,
    message: `${hider.name} uses its own copy of ${symbolList(symbols)}`,
    symptom: isMeantAsOne
      ? symptom
      : `None, if they only have the name in common. Otherwise: ${symptom}`,
    evidence: [
      `${hider.name} does not export its copy (seen in .symtab), and ${sharer.name} has one of the same size`,
      `the code of ${namesOf(writers)} writes ${name}`,
      ...(isSameCode
        ? [`each defines ${symbolList(functions)}, as when one archive is linked into both`]
        : []),
      ...(linksSharer ? [`${hider.name} links ${sharer.name}, and so could use its copy`] : []),
    ],
    fix: `Define it once, in a shared library that both link. Or export it from ${hider.name}: list it under global in the version script, and give it default visibility.`,
    commands: [],
    symbols,
    objects: pathsOf([hider, sharer]),
  };
}

export function hiddenVariables(input: RuleInput): Draft<SplitSingletonCause>[] {
  const { process } = input;
  const splits = hiddenNamesakesOf(process).flatMap(({ name, copies }) =>
    splitsOf(process, name, copies),
  );
  const byPair = groupBy(splits, ({ hider, sharer }) => `${hider.number} ${sharer.number}`);
  return [...byPair.values()].map((group) =>
    narrowable(group, (some) => weighed(input, describe(some))),
  );
}
