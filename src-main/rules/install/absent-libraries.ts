// One deleted library breaks hundreds of extensions, and a healthy environment lacks a few libraries
// on purpose. Where the environment can tell which it is, these findings replace those that
// missing-library gave for each process.
import { basename } from 'node:path';
import type { Absence } from '../../analysis/install/absences.ts';
import type { HeldLibrary } from '../../analysis/install/loads.ts';
import { packageImportOf } from '../../analysis/install/python-imports.ts';
import { moduleOf } from '../../analysis/install/python.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { counted, listed } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import type { Member } from '../../model/install.ts';
import type { Draft } from '../rule.ts';
import { firstLines } from '../shared/wording.ts';
import { installCommand } from './install-commands.ts';

/** A file whose process met a problem. */
export interface User {
  member: Member;
  spec: ProcessSpec;
}

/** One absent library. A recorded file that nothing needs has no user. */
export interface Gap {
  name: string;
  absence: Absence;
  user?: User;
}

/** A finding about the install as a whole, with the files that it strikes, the weightiest first. */
export interface InstallDraft {
  draft: Draft;
  users: User[];
}

const notFound = (name: string) => `"${name}: cannot open shared object file"`;

function titleOf(machine: Machine, { kind, foundAt }: Member): string {
  return kind === 'extension' ? moduleOf(machine, foundAt).name : basename(foundAt);
}

function isImportedByPackage(machine: Machine, { kind, foundAt }: Member): boolean {
  const module = moduleOf(machine, foundAt);
  return kind === 'extension' && packageImportOf(machine, module).modules.has(module.name);
}

/** First the modules that break the import of a whole package, then other extensions and programs. */
function usersOf(machine: Machine, gaps: { user?: User }[]): User[] {
  const users = new Map(gaps.flatMap(({ user }) => (user ? [[user.member, user] as const] : [])));
  const weight = ({ member }: User) =>
    Number(isImportedByPackage(machine, member)) + Number(member.kind === 'extension');
  return [...users.values()].sort((a, b) => weight(b) - weight(a));
}

const titlesOf = (machine: Machine, users: User[], most?: number) =>
  listed(
    users.map(({ member }) => titleOf(machine, member)),
    most,
  );

function neededByLines(machine: Machine, gaps: Gap[]): string[] {
  return [...groupBy(gaps, ({ name }) => name)].flatMap(([name, own]) => {
    const users = usersOf(machine, own);
    return users.length > 0 ? [`${name} is needed to load ${titlesOf(machine, users)}`] : [];
  });
}

function symptomOf(machine: Machine, gaps: Gap[], [first]: User[]): string {
  if (!first) return 'No file names it as a need, but whatever imports it or opens it will fail.';
  const { member } = first;
  const error = notFound(gaps.find(({ user }) => user?.member === member)?.name ?? '');
  if (member.kind === 'program') return `${titleOf(machine, member)} does not start: ${error}.`;
  if (member.kind !== 'extension') return `${titleOf(machine, member)} cannot be loaded: ${error}.`;
  const { name, top } = moduleOf(machine, member.foundAt);
  return `\`import ${isImportedByPackage(machine, member) ? top : name}\` fails with an ImportError: ${error}.`;
}

type Words = Pick<Draft, 'message' | 'evidence' | 'fix' | 'commands' | 'identity'>;

function recordedWords(
  machine: Machine,
  gaps: Gap[],
  absence: Exclude<Absence, { kind: 'optional' }>,
): Words {
  const { owner } = absence;
  const release = `${owner.name}==${owner.version}`;
  const names = distinct(gaps.map(({ name }) => name));
  const verb = names.length > 1 ? 'are' : 'is';
  if (absence.kind === 'uninstalled') {
    return {
      message: `${listed(names)} ${verb} not found: ${owner.name} depends on ${absence.dependency}, which is not installed`,
      evidence: [`${owner.record} records ${owner.name} ${owner.version}`],
      fix: `Install ${absence.dependency}, by installing ${owner.name} again with its dependencies.`,
      commands: [installCommand(machine, owner, [release])],
      identity: ['uninstalled', absence.dependency],
    };
  }
  if (absence.kind === 'other-version') {
    return {
      message: `${listed(names)} ${verb} not found: the environment has ${basename(absence.file)}, another version`,
      evidence: [`${owner.name} ${owner.version} depends on the package that has ${absence.file}`],
      fix: `Install a build of ${owner.name} for the version that is here, or the version that it was built for.`,
      commands: [],
      identity: ['other-version', ...names],
    };
  }
  const files = distinct(gaps.flatMap((gap) => ('file' in gap.absence ? gap.absence.file : [])));
  const isListed = owner.libraries.includes(absence.file);
  return {
    message: isListed
      ? `${listed(files.map((file) => basename(file)))} ${files.length > 1 ? 'are' : 'is'} gone, though ${owner.installer} installed ${owner.name}`
      : `${basename(absence.file)} is gone, though ${owner.name}'s symlinks lead to it`,
    evidence: firstLines(
      files.map((file) =>
        isListed ? `${owner.record} lists ${file}` : `no installed package has ${file}`,
      ),
    ),
    fix: isListed
      ? `Install ${owner.name} again.`
      : `Install the package that had it, by installing ${owner.name} again with its dependencies.`,
    commands: [
      installCommand(machine, owner, [
        '--force-reinstall',
        ...(isListed ? ['--no-deps', release] : [owner.name]),
      ]),
    ],
    identity: ['lost', isListed ? owner.name : basename(absence.file)],
  };
}

function optionalWords(gaps: Gap[], user: string): Words {
  const names = distinct(gaps.map(({ name }) => name));
  const [libraries, them] = names.length > 1 ? ['libraries are', 'them'] : ['library is', 'it'];
  return {
    message: `${user}'s optional ${libraries} not installed: ${listed(names)}`,
    evidence: [`no record of conda's or pip's promises ${them}`],
    fix: `Nothing, unless you use these parts of ${user}. If you do, install ${them} or load the module that has ${them}.`,
    commands: [],
    identity: ['optional', user],
  };
}

function describe(machine: Machine, gaps: Gap[], absence: Absence): InstallDraft {
  const users = usersOf(machine, gaps);
  const isOptional = absence.kind === 'optional';
  const words = isOptional
    ? optionalWords(gaps, absence.user)
    : recordedWords(machine, gaps, absence);
  // A plug-in that does not load is passed over, and its program goes on without it.
  const isPassedOver = users.every(({ member }) => member.kind === 'plug-in');
  const struck = users.length > 0 ? `; ${titlesOf(machine, users, 1)} cannot be loaded` : '';
  const lost = gaps.flatMap((gap) => (gap.absence.kind === 'lost' ? gap.absence.file : []));
  const draft: Draft = {
    ...words,
    severity: isOptional ? (isPassedOver ? 'note' : 'warning') : 'error',
    certainty: users.length > 0 ? 'certain' : 'likely',
    message: isOptional ? words.message : words.message + struck,
    symptom: symptomOf(machine, gaps, users),
    evidence: [...words.evidence, ...neededByLines(machine, gaps)],
    symbols: [],
    libraries: distinct(gaps.map(({ name }) => name)),
    objects: distinct([...users.map(({ member }) => member.path), ...lost]),
  };
  return { draft, users };
}

function causeOf({ absence, name }: Gap): string {
  if (absence.kind === 'optional') return `optional ${absence.user}`;
  if (absence.kind === 'uninstalled') return `uninstalled ${absence.dependency}`;
  if (absence.kind === 'other-version') return `other-version ${name}`;
  const { owner, file } = absence;
  return `lost ${owner.libraries.includes(file) ? owner.record : file}`;
}

export function absentLibraryDrafts(machine: Machine, gaps: Gap[]): InstallDraft[] {
  return [...groupBy(gaps, causeOf).values()].flatMap((own) =>
    own[0] ? [describe(machine, own, own[0].absence)] : [],
  );
}

/** One note for all the libraries that a search misses and the install holds. */
export function heldLibraryDrafts(
  machine: Machine,
  held: (HeldLibrary & { user: User })[],
): InstallDraft[] {
  const [first] = held;
  if (!first) return [];
  const names = distinct(held.map(({ name }) => name));
  const users = usersOf(machine, held);
  const lines = [...groupBy(held, ({ path }) => path)].map(([path, needs]) => {
    const needers = distinct(needs.map(({ neededBy }) => basename(neededBy)));
    return `${path} is not on the search path of ${listed(needers)}`;
  });
  const what = names.length > 1 ? counted(names.length, 'library', 'libraries') : first.name;
  const draft: Draft = {
    severity: 'note',
    certainty: 'likely',
    message: `${what} that the install holds would not be found by a search, and must be loaded first`,
    symptom: `None where a package or program loads them beforehand, as PyTorch does with NVIDIA's wheels. Otherwise: ${notFound(first.name)}.`,
    evidence: [...firstLines(lines), 'the rest was checked as if they were loaded'],
    fix: '`linkscope record` of a real run settles it. If it fails, add the folder to the run path of the file that needs it, or to LD_LIBRARY_PATH.',
    commands: [],
    symbols: [],
    libraries: names,
    objects: distinct(held.flatMap(({ neededBy, path }) => [neededBy, machine.locate(path).path])),
    identity: ['held'],
  };
  return [{ draft, users }];
}

/** A library that is cut short, as a full disk or a broken copy leaves it. */
export function damagedLibraryDraft({ path, reason }: Skipped): InstallDraft {
  const draft: Draft = {
    severity: 'error',
    certainty: 'certain',
    message: `${basename(path)} is damaged, and cannot be loaded`,
    symptom: 'Whatever needs it or opens it fails, or is killed by SIGBUS.',
    evidence: [reason],
    fix: 'Install or build it again. A full disk or quota is the usual cause.',
    commands: [],
    symbols: [],
    objects: [path],
  };
  return { draft, users: [] };
}
