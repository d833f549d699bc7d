import { basename, join, relative } from 'node:path';
import { classify } from '../analysis/install/file-kinds.ts';
import { InputError, UnseenError, attempt } from '../base/errors.ts';
import { incompleteness, type Incompleteness } from '../base/unseen.ts';
import { isWithin, type Machine } from '../machine/machine.ts';
import { programsUnder } from '../machine/programs.ts';
import { skippedBy, unseenAmongSkipped } from '../machine/skipped.ts';
import type { Skipped } from '../machine/walk.ts';
import type { DiffReport } from '../model/change.ts';
import type { CheckedProcess } from '../model/finding.ts';
import { diffProcesses } from './diff.ts';

export interface FolderDiff extends Incompleteness {
  a: string;
  b: string;
  /** One for each program that both folders hold. Those with a new finding come first. */
  programs: DiffReport[];
  onlyInA: string[];
  onlyInB: string[];
  skipped: Skipped[];
}

/** By path within the folder; failing that by file name, if that leaves no doubt. */
function pairPrograms(a: string, b: string, inA: Set<string>, inB: Set<string>) {
  const pairs: [string, string][] = [];
  const identities: ((folder: string, path: string) => string)[] = [
    relative,
    (_, path) => basename(path),
  ];
  // Two folders of one program each can only mean those two, whatever they are called.
  if (inA.size === 1 && inB.size === 1) identities.push(() => '');
  for (const identify of identities) {
    const candidates = Map.groupBy(inB, (path) => identify(b, path));
    for (const [identity, [first, ...more]] of Map.groupBy(inA, (path) => identify(a, path))) {
      const [second, ...others] = candidates.get(identity) ?? [];
      if (!first || !second || more.length + others.length > 0) continue;
      pairs.push([first, second]);
      inA.delete(first);
      inB.delete(second);
    }
  }
  return pairs;
}

/**
 * The unpaired programs that the other folder is known to lack. A counterpart that is there and
 * damaged is added to `skipped`.
 */
function withoutCounterpart(
  machine: Machine,
  unpaired: Set<string>,
  own: string,
  other: string,
  skipped: Skipped[],
): string[] {
  return [...unpaired].filter((program) => {
    const counterpart = join(other, relative(own, program));
    if (skipped.some(({ path, unseen }) => unseen && isWithin(path, counterpart))) return false;
    const { kind, path } = machine.locate(counterpart);
    const found = kind === 'file' ? attempt(() => classify(machine.open(path), counterpart)) : null;
    if (found === null || typeof found === 'string') return true;
    skipped.push(skippedBy(new InputError(counterpart, found.reason)));
    return false;
  });
}

/** Compares each program of one tree with its counterpart in the other. */
export function diffFolders(
  machine: Machine,
  a: string,
  b: string,
  loadA: (program: string) => CheckedProcess,
  loadB = loadA,
): FolderDiff {
  const [first, second] = [programsUnder(machine, a), programsUnder(machine, b)];
  const [inA, inB] = [new Set(first.programs), new Set(second.programs)];
  const skipped = [...first.skipped, ...second.skipped];
  if (inA.size + inB.size === 0) {
    const [unseen] = unseenAmongSkipped(skipped);
    if (unseen) throw new UnseenError(unseen);
    throw new InputError(a, `no program here or in ${b}; name two libraries to compare them`);
  }
  const programs = pairPrograms(a, b, inA, inB).flatMap(([before, after]) => {
    const report = attempt(() => diffProcesses(loadA(before), loadB(after)));
    if (!(report instanceof InputError)) return report;
    skipped.push(skippedBy(report));
    return [];
  });
  programs.sort((one, other) => other.findings.added.length - one.findings.added.length);
  const onlyInA = withoutCounterpart(machine, inA, a, b, skipped);
  const onlyInB = withoutCounterpart(machine, inB, b, a, skipped);
  const gaps = incompleteness([
    ...unseenAmongSkipped(skipped),
    ...programs.flatMap(({ unseen }) => unseen),
  ]);
  return { a, b, programs, onlyInA, onlyInB, skipped, ...gaps };
}
