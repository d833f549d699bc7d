// A file that is meant to load and cannot. A full disk or a broken copy leaves it empty, zeroed or
// cut short, and a removed folder leaves symlinks that lead nowhere.
import { basename, dirname, join } from 'node:path';
import { damageBehindSearch } from '../../analysis/install/absences.ts';
import {
  damageAt,
  danglingReason,
  otherArchitecture,
  type Damage,
} from '../../analysis/install/file-kinds.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import { linkTarget } from '../../analysis/install/venvs.ts';
import { isDriverLibrary } from '../../facts/cuda.ts';
import type { Machine } from '../../machine/machine.ts';
import type { MissingLibraryCause, Victim } from '../../model/causes/missing-library.ts';
import type { Advice } from '../../model/fix.ts';
import type { MissingLibrary } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { failureOf, victimAlone } from '../shared/consequence.ts';
import { damageAdvice, rPackageAdvice } from './install-command.ts';

type OwnDraft = Draft<MissingLibraryCause>;

const LOADER_ERRORS: Record<Damage['problem'], string> = {
  empty: 'with "file too short"',
  'not-elf': 'with "invalid ELF header"',
  'cut-short': 'or is killed by SIGBUS',
  dangling: 'with "cannot open shared object file"',
  'not-a-file': 'or hangs if it is a FIFO',
  malformed: 'or crashes',
  foreign: 'with "cannot open shared object file"',
  'lfs-pointer': 'with "invalid ELF header"',
};

/** What a headline says of the file. */
export const STATES: Record<Damage['problem'], string> = {
  empty: 'is damaged (empty)',
  'not-elf': 'is damaged (not an ELF file)',
  'cut-short': 'is damaged (cut short)',
  dangling: 'is damaged (a symlink to nothing)',
  'not-a-file': 'is damaged (not a regular file)',
  malformed: 'is damaged',
  foreign: 'is built for another processor',
  'lfs-pointer': 'is only a Git LFS pointer',
};

type Search = Pick<MissingLibrary, 'tried' | 'neededBy'> & { name?: string };

/** A damaged file that ld.so does not stop at: it goes on, as if the file were not there. */
export function passedOverDamage({ process, install }: RuleInput, search: Search): Damage | null {
  const known = install && damageBehindSearch(install.survey, search);
  if (known) return known;
  const { machine } = process;
  for (const { path: foundAt, outcome } of search.tried) {
    const { path } = machine.locate(foundAt);
    if (outcome !== 'other-machine' || !ownerOf(machine, path)) continue;
    const { header } = machine.open(path).elf;
    const reason = otherArchitecture(header, search.neededBy.binary.elf.header);
    return { path, foundAt, kind: 'library', problem: 'foreign', reason };
  }
  return null;
}

/** The damaged file at which a search stopped, or one that it passed. */
export function damageBehind(input: RuleInput, missing: MissingLibrary): Damage | null {
  const { machine } = input.process;
  const { name, culprit, tried, state } = missing;
  if (culprit) {
    const problem = damageAt(machine, culprit);
    const { path } = machine.locate(culprit);
    return problem && { ...problem, path, foundAt: culprit, kind: 'library' };
  }
  // Login nodes often keep the driver's symlinks, and the rule has its own words for an absent driver.
  if (state !== 'missing' || isDriverLibrary(name)) return null;
  for (const { path, outcome } of tried) {
    if (outcome !== 'absent' && outcome !== 'loop') continue;
    const folder = machine.locate(dirname(path));
    const foundAt = join(folder.path, basename(path));
    if (folder.kind !== 'directory' || machine.entry(foundAt).kind !== 'link') continue;
    const target = linkTarget(machine, foundAt);
    const reason = danglingReason(machine, foundAt, target);
    return { path: target, foundAt, kind: 'library', problem: 'dangling', reason };
  }
  return passedOverDamage(input, missing);
}

/** The file to blame. A dangling symlink has no real path, so it goes by its own. */
export const damagedFile = ({ problem, foundAt, path }: Damage) =>
  problem === 'dangling' ? foundAt : path;

/** Null if the file is no package's, or the package was most likely built with the fault. */
export function reinstallFor(machine: Machine, damage: Damage): Advice | null {
  if (damage.problem === 'lfs-pointer') return null;
  const owner = ownerOf(machine, damagedFile(damage));
  return owner ? damageAdvice(machine, owner, damage.path) : rPackageAdvice(machine, damage.path);
}

export function repairOf({ problem, path }: Damage): string {
  if (problem === 'foreign') return 'Install or build it again, on a node of this architecture.';
  if (problem === 'lfs-pointer')
    return 'Run `git lfs pull` in the clone that it comes from. If it was copied or installed from there, do that again.';
  if (problem === 'not-a-file') return `Move ${path} away, and install or build the file again.`;
  return problem === 'dangling'
    ? `Put ${path} back, or point the link at the file's new place.`
    : 'Install or build it again. A full disk or quota is the usual cause.';
}

function symptomOf({ kind, problem }: Damage): string {
  if (kind === 'archive') return 'A link that uses it fails.';
  if (kind === 'device-code') return 'The GPU runtime cannot load it as a module.';
  if (kind === 'other') return 'Whatever reads it fails.';
  if (kind === 'program') return 'It does not start, or does not do its work.';
  if (kind === 'extension' && (problem === 'not-a-file' || problem === 'dangling'))
    return 'Python does not find the module, so importing it fails.';
  const user = kind === 'extension' ? 'Importing it' : 'Whatever needs it or opens it';
  return `${user} fails, ${LOADER_ERRORS[problem]}.`;
}

/** `name` is what the file is asked for by. */
export function causeOfDamage(machine: Machine, damage: Damage, name: string): MissingLibraryCause {
  const { problem, path: file } = damage;
  if (problem !== 'foreign') return { kind: 'file-damaged', name, file };
  return { kind: 'file-foreign', name, file, record: ownerOf(machine, file)?.record ?? null };
}

function consequenceOf(machine: Machine, { kind, path, foundAt }: Damage): string {
  if (kind === 'archive') return 'a link with it will fail';
  if (kind === 'device-code') return 'its GPU kernels will not load';
  if (kind === 'other') return 'whatever uses it will fail';
  if (kind === 'program') return 'a program will not start';
  if (kind !== 'extension') return 'whatever loads it will fail';
  return failureOf(victimAlone(machine, { kind, path, foundAt }));
}

/** `victim` is what is known to need the file. */
export function damageDraft(machine: Machine, damage: Damage, victim?: Victim): OwnDraft {
  const { problem, reason } = damage;
  const file = damagedFile(damage);
  const name = basename(file);
  return {
    cause: causeOfDamage(machine, damage, name),
    severity: 'error',
    certainty: 'certain',
    message: `${victim ? failureOf(victim) : consequenceOf(machine, damage)}: ${name} ${STATES[problem]}`,
    symptom: symptomOf(damage),
    evidence: [`${file}: ${reason}`],
    ...(reinstallFor(machine, damage) ?? { fix: repairOf(damage), commands: [] }),
    symbols: [],
    objects: [file],
  };
}
