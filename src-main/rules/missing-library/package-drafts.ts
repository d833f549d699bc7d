// The findings for missing libraries that the package records explain. One deleted library breaks
// hundreds of extensions, and a healthy environment lacks a few libraries on purpose.
import { basename } from 'node:path';
import { hasExtensionTag } from '../../analysis/install/python.ts';
import { ownerOf } from '../../analysis/install/records.ts';
import { isPublished } from '../../analysis/origin.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { PackageCause, UnmetNeed } from '../../model/causes/missing-library.ts';
import type { Draft } from '../rule.ts';
import { failureOf, victimAlone } from '../shared/consequence.ts';
import { extrasAdvice } from '../shared/extras.ts';
import { asUnreached } from '../shared/reach.ts';
import { firstLines } from '../shared/wording.ts';
import { dependencyCommand, reinstallAdvice } from './install-command.ts';

export const notFound = (name: string) => `"${name}: cannot open shared object file"`;

const titleOf = ({ user, python }: UnmetNeed) => python?.module ?? basename(user);

/** One need for each user. Modules that break a whole package's import come first, then other extensions. */
function oneForEachUser(needs: UnmetNeed[]): UnmetNeed[] {
  const rank = ({ python }: UnmetNeed) => {
    if (!python) return 2;
    return python.failingImport === python.module ? 1 : 0;
  };
  return [...groupBy(needs, ({ user }) => user).values()]
    .flatMap((own) => own.slice(0, 1))
    .sort((a, b) => rank(a) - rank(b));
}

function neededByLines(needs: UnmetNeed[]): string[] {
  return [...groupBy(needs, ({ library }) => library)].map(
    ([library, own]) => `${library} is needed to load ${listed(oneForEachUser(own).map(titleOf))}`,
  );
}

function substituteLines(needs: UnmetNeed[]): string[] {
  const lines = needs.flatMap(({ library, substitute }) =>
    substitute ? `${substitute.path} is found in the place of ${library}, and lacks symbols` : [],
  );
  return distinct(lines);
}

function symptomOf(need: UnmetNeed | undefined): string {
  if (!need) return 'No file names it as a need, but whatever runs, imports or opens it will fail.';
  const { substitute, library } = need;
  const lacking = substitute?.lacks[0];
  const unfit = lacking ? `"undefined symbol: ${lacking}"` : 'a version is not found';
  const error = substitute ? unfit : notFound(library);
  if (need.python)
    return `\`import ${need.python.failingImport}\` fails with an ImportError: ${error}.`;
  return `${titleOf(need)} ${need.kind === 'program' ? 'does not start' : 'cannot be loaded'}: ${error}.`;
}

const withVerb = (names: string[]) => `${listed(names)} ${names.length > 1 ? 'are' : 'is'}`;

type Words = Pick<Draft, 'message' | 'evidence' | 'fix' | 'commands'>;

function wordsFor(machine: Machine, cause: PackageCause, libraries: string[]): Words {
  if (cause.kind === 'optional-libraries') {
    const them = libraries.length > 1 ? 'them' : 'it';
    const owners = cause.needs.flatMap(({ user }) => ownerOf(machine, user) ?? []);
    const isImported = cause.needs.some(({ python }) =>
      python?.module.startsWith(`${cause.user}.`),
    );
    const doubt = `whether \`import ${cause.user}\` reaches these parts, under a condition, in a method or by a computed name, is not known`;
    const unless = isImported ? `\`import ${cause.user}\` fails or ` : '';
    return {
      message: `${withVerb(libraries)} not installed, and taken to be optional for ${cause.user}`,
      evidence: [`no package's record promises ${them}`, ...(isImported ? [doubt] : [])],
      fix: `Nothing, unless ${unless}you use these parts of ${cause.user}. If so, install ${them} or load the module that has ${them}.`,
      commands: [],
      ...extrasAdvice(machine, distinct(owners), libraries),
    };
  }
  const owner = cause.package;
  switch (cause.kind) {
    case 'package-files-lost':
      return {
        message: `${withVerb(distinct(cause.files.map((file) => basename(file))))} gone, though ${owner.installer} installed ${owner.name}`,
        evidence: firstLines(cause.files.map((file) => `${owner.record} lists ${file}`)),
        ...reinstallAdvice(machine, owner),
      };
    case 'link-target-lost':
      return {
        message: `${basename(cause.file)} is gone, though ${owner.name}'s symlinks lead to it`,
        evidence: [`no installed package has ${cause.file}`],
        fix: `Install the package that had it, with whatever else ${owner.name} depends on.`,
        commands: [dependencyCommand(machine, owner, ['--force-reinstall'])],
      };
    case 'dependency-not-installed':
      return {
        message: `${withVerb(libraries)} not found, since ${owner.name} depends on ${cause.dependency}, which is not installed`,
        evidence: [`${owner.record} records ${owner.name} ${owner.version}`],
        fix: `Install ${cause.dependency}, with whatever else ${owner.name} depends on.`,
        commands: [dependencyCommand(machine, owner, [])],
      };
    case 'dependency-of-other-version':
      return {
        message: `${cause.library} is not found, and the environment has ${basename(cause.file)}, another version`,
        evidence: [`${owner.name} ${owner.version} depends on the package that has ${cause.file}`],
        fix: `Install a build of ${owner.name} for the version that is here, or the version that it was built for.`,
        commands: [],
      };
  }
}

function lostFilesOf(cause: PackageCause): string[] {
  if (cause.kind === 'package-files-lost') return cause.files;
  return cause.kind === 'link-target-lost' ? [cause.file] : [];
}

/** A program skips a plug-in that does not load. The user's own Python module is presumably needed. */
function isUnreached(machine: Machine, { kind, needs }: PackageCause): boolean {
  const isSpare = (need: UnmetNeed) => need.kind === 'plug-in' || isPublished(machine, need.user);
  return kind === 'optional-libraries' && needs.every(isSpare);
}

function consequenceOf(machine: Machine, users: UnmetNeed[], lost: string[]): string {
  const [first, ...others] = users;
  const extension = lost.find(hasExtensionTag);
  if (first) {
    const isWholePackage = first.python && first.python.failingImport !== first.python.module;
    const more = others.length > 0 && !isWholePackage ? ` (and ${others.length} more)` : '';
    return failureOf(first) + more;
  }
  if (!extension)
    return `whatever uses ${distinct(lost.map((file) => basename(file))).length > 1 ? 'them' : 'it'} may fail`;
  return failureOf(
    victimAlone(machine, { kind: 'extension', path: extension, foundAt: extension }),
  );
}

export function packageDraft(machine: Machine, cause: PackageCause): Draft<PackageCause> {
  const { needs } = cause;
  const users = oneForEachUser(needs);
  const lost = lostFilesOf(cause);
  // Files ask for a symlink by its own name, and never by its target's.
  const names = cause.kind === 'link-target-lost' && needs.length > 0 ? [] : lost;
  const libraries = distinct([
    ...needs.map(({ library }) => library),
    ...names.map((file) => basename(file)),
  ]);
  const substituted = needs.filter(({ substitute }) => substitute);
  const words = wordsFor(machine, cause, libraries);
  const draft: Draft<PackageCause> = {
    ...words,
    cause,
    // A recorded file that is gone is a certain error, whatever else is unseen.
    ...(lost.length > 0 && { unsettledBy: [] }),
    severity: 'error',
    certainty: users.length > 0 ? 'certain' : 'likely',
    message: `${consequenceOf(machine, users, lost)}: ${words.message}`,
    symptom: symptomOf(users[0]),
    evidence: [...words.evidence, ...neededByLines(needs), ...substituteLines(needs)],
    symbols: distinct(substituted.flatMap(({ substitute }) => substitute?.lacks ?? [])),
    libraries,
    objects: distinct([
      ...users.map(({ user }) => user),
      ...lost,
      ...needs.flatMap(({ link }) => link ?? []),
      ...needs.map(({ neededBy }) => neededBy),
    ]),
    narrowedTo: (names) =>
      packageDraft(machine, {
        ...cause,
        needs: needs.filter(({ library }) => names.includes(library)),
      }),
  };
  if (isUnreached(machine, cause)) return asUnreached(draft);
  return cause.kind === 'optional-libraries' ? { ...draft, severity: 'warning' } : draft;
}
