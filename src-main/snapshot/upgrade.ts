// Snapshots of earlier releases store some facts in another shape or under another id, and lack what
// checks have come to read since. This is the one place that knows: it gives the facts in today's
// shape, and the result is checked like any fact.
import * as v from 'valibot';
import { unseenAt, type Unseen } from '../base/unseen.ts';
import type { FileTree } from '../machine/file-tree.ts';
import { glibcBuildProbe, usualTraits } from '../sources/ld-so/glibc.ts';

/** `{ value }` or `{ failure }`, as parsed from the file; undefined if there is none. */
type StoredFact = (id: string) => unknown;

interface Upgrade {
  /** The id that the earlier release used. */
  from: string;
  value(earlier: unknown): unknown;
}

const WithValue = v.object({ value: v.nonOptional(v.unknown()) });
const WithAddresses = v.object({ addresses: v.unknown() });
const WithMinor = v.looseObject({ minor: v.number() });

const UPGRADES: Record<string, Upgrade> = {
  // Registered and loose containers were one list.
  'device.registered': {
    from: 'device.containers',
    value: (containers) => ({ containers, searchedData: true }),
  },
  // The calls of a -Bsymbolic library were among its uses of variables.
  'own-calls': {
    from: 'own-uses',
    value: (uses) => (v.is(WithAddresses, uses) ? uses.addresses : uses),
  },
  // The loader's strings were not searched for its traits.
  [glibcBuildProbe.id]: {
    from: glibcBuildProbe.id,
    value: (build) =>
      v.is(WithMinor, build) ? { traits: usualTraits(build.minor), ...build } : build,
  },
};

/** The facts that earlier revisions lack, each with the value from which a rule concludes nothing. */
const ADDED_FACTS = new Map<string, { since: number; value: unknown }>([
  ['container-problem', { since: 3, value: null }],
  ['cudnn-release', { since: 2, value: null }],
  ['hdf5-headers', { since: 2, value: [] }],
  ['hdf5-release', { since: 2, value: null }],
  ['lfs-pointer', { since: 3, value: false }],
  ['mpich-default-network', { since: 2, value: null }],
  ['pip-cudnn', { since: 2, value: null }],
  ['torch-cudnn-headers', { since: 2, value: null }],
  ['venv-place', { since: 3, value: null }],
]);

const FIRST_REVISION: FileTree['predates'] = {
  inputs: ['linked-folders', 'other-importers', 'prefix-marks', 'system-records', 'venv-base'],
  notice:
    'An earlier release took this snapshot. Checks that were added since, such as of the HDF5 and cuDNN releases, need a new one.',
};

const SECOND_REVISION: FileTree['predates'] = {
  inputs: ['linked-folders'],
  notice:
    'An earlier release took this snapshot. Checks that were added since, such as of execute permissions and of what lies behind symlinks to folders, need a new one.',
};

export const predatedBy = (revision: number) => [FIRST_REVISION, SECOND_REVISION][revision - 1];

export function upgradedFact(revision: number, id: string, stored: StoredFact): unknown {
  const upgrade = UPGRADES[id];
  const fact = stored(id);
  const added = ADDED_FACTS.get(id);
  if (fact === undefined && added && revision < added.since) return { value: added.value };
  if (!upgrade || (fact !== undefined && upgrade.from !== id)) return fact;
  const earlier = stored(upgrade.from);
  return v.is(WithValue, earlier) ? { value: upgrade.value(earlier.value) } : earlier;
}

const DENIALS = ['permission denied', 'operation not permitted'];

/** A file that could not be opened was stored with the system's message, and no cause. */
export function upgradedFailure(path: string, failure: string): Unseen | undefined {
  return DENIALS.includes(failure) ? unseenAt('denied', path, failure) : undefined;
}
