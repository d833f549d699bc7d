// GCC marks the statics of inline functions GNU_UNIQUE, and ld.so then keeps one copy for the whole
// process, even for plug-ins that cannot see each other and were built from different releases.
import { namesOf, pathsOf } from '../../analysis/objects.ts';
import { duplicatesOf, canSeeEachOther } from '../../analysis/variables/copies.ts';
import { distinct } from '../../base/collections.ts';
import { STANDARD_LIBRARY, isGuard } from '../../facts/cxx.ts';
import type { InterposedSymbolCause } from '../../model/causes/binding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft } from '../rule.ts';
import { narrowable } from '../shared/narrowing.ts';
import { symbolList } from '../shared/wording.ts';

interface SharedUse {
  name: string;
  user: LoadedObject;
  owner: LoadedObject;
}

function describe(shared: SharedUse[]): Draft<InterposedSymbolCause> {
  const guardsLast = (a: string, b: string) => Number(isGuard(a)) - Number(isGuard(b));
  const symbols = distinct(shared.map(({ name }) => name)).sort(guardsLast);
  const owners = distinct(shared.map(({ owner }) => owner));
  const users = distinct(shared.map(({ user }) => user));
  return {
    severity: 'note',
    certainty: 'certain',
    message: `${namesOf([...owners, ...users])} share ${symbolList(symbols)}, although they are opened apart`,
    symptom:
      'None, if they were built from the same headers. Otherwise each reads state that the other laid out, and the order of loading decides which one fails.',
    evidence: [
      'a GNU_UNIQUE symbol has one copy in the process, whatever RTLD_LOCAL says',
      `the copy in ${namesOf(owners)} is used by ${namesOf(users)}`,
    ],
    fix: 'To give each its own, hide it: compile them with -fvisibility=hidden, or with -fno-gnu-unique.',
    commands: ['-fvisibility=hidden'],
    symbols,
    objects: pathsOf([...owners, ...users]),
    cause: { kind: 'unique-symbol-shared', owners: pathsOf(owners), users: pathsOf(users) },
  };
}

export function sharedUniqueSymbols(process: Process): Draft<InterposedSymbolCause>[] {
  const shared = duplicatesOf(process).flatMap(({ name, uses, copies }) =>
    uses
      .filter(({ user, owner }) => copies.has(user) && !canSeeEachOther(user, owner))
      .filter(() => !STANDARD_LIBRARY.test(name))
      .map(({ user, owner }) => ({ name, user, owner })),
  );
  return shared.length > 0 ? [narrowable(shared, describe)] : [];
}
