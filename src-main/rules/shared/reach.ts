// Whether anything reaches the part of an install that fails. If nothing is known to, the finding
// is a note, with its full severity in `ifReached`.
import { basename } from 'node:path';
import { asMissed } from '../../analysis/install/absences.ts';
import { ownerOf, recordsAround } from '../../analysis/install/records.ts';
import { isPublished, originOf } from '../../analysis/origin.ts';
import type { Unseen } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Cause } from '../../model/cause.ts';
import type { DlopenCall, LoadedObject } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { memberFailing } from './consequence.ts';

export function asUnreached<C extends Cause>(draft: Draft<C>): Draft<C> {
  const { severity, narrowedTo } = draft;
  if (severity === 'note') return draft;
  return {
    ...draft,
    severity: 'note',
    ifReached: severity,
    ...(narrowedTo && { narrowedTo: (names: string[]) => asUnreached(narrowedTo(names)) }),
  };
}

function publishedPartOf(input: RuleInput, dlopen: DlopenCall | null) {
  const { install, process } = input;
  if (!install) return null;
  const member = memberFailing(input, dlopen);
  return isPublished(process.machine, member.path) ? install.optionalPartOf(member) : null;
}

/** Whether what fails is a part that its package was published to work without. */
export const isSparePart = (input: RuleInput, dlopen: DlopenCall | null) =>
  publishedPartOf(input, dlopen)?.unsettledBy.length === 0;

/** If `isSparePart` is false only because something is unseen, those things. */
export const unseenOfSparePart = (input: RuleInput, dlopen: DlopenCall | null) =>
  publishedPartOf(input, dlopen)?.unsettledBy ?? [];

/** Why a job may work, although LD_LIBRARY_PATH has put `library` in the place of an install's copy. */
export function provisoWhenDisplaced(
  input: RuleInput,
  library: LoadedObject,
  dlopen: DlopenCall | null,
): string | null {
  const { install } = input;
  if (!install?.copyDisplacedBy(library)) return null;
  const member = memberFailing(input, dlopen);
  if (install.isOwnCopyLoadedFirst(member, library)) return 'unless its own copy is loaded first';
  const isOptional =
    member.kind === 'plug-in' || (member.kind === 'extension' && install.isImportGuarded());
  return isOptional && isSparePart(input, dlopen) ? 'though its package works without it' : null;
}

/**
 * The unseen things of an install that could excuse a failure: its own copy of a library that
 * LD_LIBRARY_PATH supplied, or a record which shows that the member was published so.
 */
export function unseenExcuses(
  { install, process }: RuleInput,
  libraries: LoadedObject[],
): Unseen[] {
  if (!install) return [];
  const { path } = install.member;
  const copies = libraries.flatMap((library) => {
    const request = library.place.rule === 'LD_LIBRARY_PATH' && asMissed(library);
    return request ? install.unseenCopiesOf(request) : [];
  });
  const records = ownerOf(process.machine, path) ? [] : recordsAround(process.machine, path).unseen;
  return [...copies, ...records];
}

/** The package of a file that its user cannot build again, or else the file's name. Null if they can. */
export function prebuiltAs(machine: Machine, path: string): string | null {
  const origin = originOf(machine, path);
  if (origin.kind === 'package') return origin.owner.name;
  return origin.kind === 'sdk' || origin.kind === 'system' ? basename(path) : null;
}
