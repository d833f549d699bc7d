// Files for another processor. Packages bring some on purpose, beside their native ones. A file that
// stands where the native one should was installed from a node of another architecture.
import { basename, dirname } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { attempt } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { PYTHON, libraryStem } from '../../facts/library-names.ts';
import { withOrigin } from '../../facts/run-paths.ts';
import { machineName } from '../../formats/elf/constants.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { isSameArchitecture } from '../../formats/elf/header.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { Member } from '../../model/install.ts';
import { architectureOf } from '../../sources/ld-so/architectures.ts';
import { definedNames, exportsName } from '../objects.ts';
import { isPublished } from '../origin.ts';
import { otherArchitecture, type Damage } from './file-kinds.ts';
import { prefixOf } from './prefixes.ts';
import { installedPath, stemOf } from './python.ts';
import { ownerOf } from './records.ts';

const headerOf = (machine: Machine, { path }: Member) => machine.open(path).elf.header;

const isPython = ({ kind, foundAt }: Member) =>
  kind === 'program' && dirname(foundAt).endsWith('/bin') && PYTHON.test(basename(foundAt));

/** Whether a native file under another name exports the same, as libx_amd64.so does for libx_arm64.so. */
function isTwinOf(machine: Machine, foreign: Member, native: Member): boolean {
  if (libraryStem(foreign.path) === libraryStem(native.path)) return false;
  const hasAll = attempt(() => {
    const own = machine.open(foreign.path).elf.dynamicSymbols;
    const theirs = machine.open(native.path).elf.dynamicSymbols;
    const names = own ? definedNames(own).filter((name) => /^(_Z|[^_$])/.test(name)) : [];
    const shared = names.filter((name) => exportsName(theirs, hashedName(name)));
    return shared.length * 2 > names.length;
  });
  return hasAll === true;
}

function runPathLeadsToNative(machine: Machine, { path }: Member, natives: Member[]): boolean {
  const { runpath, rpath, dependencies = [] } = machine.open(path).elf.dynamic ?? {};
  const folders = (runpath ?? rpath ?? '')
    .split(':')
    .map((entry) => withOrigin(entry, dirname(path)))
    .filter((folder) => folder.startsWith('/'));
  const needed = folders.flatMap((folder) =>
    dependencies.map(({ name }) => machine.locate(`${folder}/${name}`).path),
  );
  return natives.some((native) => needed.includes(native.path));
}

/** `natives` are the other files of its environment. */
function standsForNative(machine: Machine, file: Member, natives: Member[]): boolean {
  const { kind, path } = file;
  const folder = dirname(path);
  const beside = natives.filter((each) => dirname(each.path) === folder);
  const owner = ownerOf(machine, path);
  if (kind === 'program') return folder === `${prefixOf(machine, path)?.folder}/bin`;
  const kin = owner ? natives.filter((each) => owner.libraries.includes(each.path)) : natives;
  if (kind === 'extension') {
    return natives.some(isPython) && kin.every((each) => stemOf(each.path) !== stemOf(path));
  }
  if (!isPublished(machine, path)) return false;
  if (beside.length > 0 && !beside.some((each) => isTwinOf(machine, file, each))) return true;
  const isElsewhere = (each: Member) => basename(each.path) === basename(path);
  if (kin.some(isElsewhere)) return false;
  // conda also has packages of libraries for cross-compilers.
  const isWholeWheel = owner?.installer === 'pip' && kin.length === 0 && natives.some(isPython);
  return isWholeWheel || runPathLeadsToNative(machine, file, natives);
}

/** Whether the native file that would excuse this one may be among what could not be seen. */
function mayHaveUnseenTwin(machine: Machine, { kind, path }: Member, unseen: Unseen[]): boolean {
  if (kind === 'program') return false;
  const kin = ownerOf(machine, path)?.libraries;
  return unseen.some(
    ({ what }) =>
      !kin || dirname(what) === dirname(path) || kin.some((each) => isWithin(what, each)),
  );
}

/** An environment's architecture is that of its Python, or else that of most of its files. */
function foreignIn(machine: Machine, members: Member[], unseen: Unseen[]): Damage[] {
  const groups = [...groupBy(members, (each) => machineName(headerOf(machine, each))).values()];
  const natives =
    groups.find((group) => group.some(isPython)) ?? groups.sort((a, b) => b.length - a.length)[0];
  if (!natives?.[0] || groups.length < 2) return [];
  const native = headerOf(machine, natives[0]);
  return members.flatMap((member): Damage[] => {
    const header = headerOf(machine, member);
    // 32-bit helpers and the code of GPUs lie among native files on purpose.
    const isRival = header.is64 === native.is64 && architectureOf(header) !== null;
    if (!isRival || isSameArchitecture(header, native)) return [];
    if (attempt(() => standsForNative(machine, member, natives)) !== true) return [];
    if (mayHaveUnseenTwin(machine, member, unseen)) return [];
    const { path, foundAt, kind } = member;
    return [{ path, foundAt, kind, problem: 'foreign', reason: otherArchitecture(header, native) }];
  });
}

/** The members that are for another processor than their environment, in the place of a native file. */
export function foreignAmong(machine: Machine, members: Member[], unseen: Unseen[]): Damage[] {
  const environments = groupBy(members, (each) => prefixOf(machine, installedPath(each))?.folder);
  return [...environments.values()].flatMap((own) => foreignIn(machine, own, unseen));
}
