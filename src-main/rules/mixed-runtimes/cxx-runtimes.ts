// Two C++ runtimes serve one process: a library linked with -static-libstdc++ exports its copy, or
// libc++ meets libstdc++. Each keeps its own record of exceptions in flight, and its own locale.
import { likenessOf } from '../../analysis/likeness.ts';
import {
  exportsAny,
  hashedNames,
  liveObjects,
  namesIn,
  namesOf,
  pathsOf,
} from '../../analysis/objects.ts';
import { implementationIn } from '../../analysis/runtimes/implementations.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { ASKS_FOR_EXCEPTION, FACET_ID, STREAMS_AND_LOCALE, THROWS } from '../../facts/cxx.ts';
import { EXCEPTION_STATE, abiOf } from '../../facts/runtimes.ts';
import type { MixedRuntimesCause } from '../../model/causes/binding.ts';
import type { Severity } from '../../model/finding.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { preloading } from '../shared/changes.ts';
import type { Hazard } from '../shared/weighing.ts';
import { whoGetsWhat } from '../shared/who-gets-what.ts';
import { firstLines } from '../shared/wording.ts';

const EXCEPTION_STATE_NAMES = hashedNames(EXCEPTION_STATE);
const identify = ({ binary }: LoadedObject) => implementationIn(binary.elf, 'C++');
const isGnu = (object: LoadedObject) => abiOf(identify(object)?.name) !== 'libc++';
const isEmbedded = (object: LoadedObject) => identify(object)?.isLinkedIn ?? false;

/** A copy whose own calls go to another copy has no state of its own. */
function stateOf(copy: LoadedObject): LoadedObject {
  return copy.bindings.find(({ reference }) => reference.name === EXCEPTION_STATE)?.to ?? copy;
}

interface Harm {
  severity: Severity;
  symptom: string;
  calls: Binding[];
}

/** A caller throws in one runtime, and asks the other about the exception. */
function dividedExceptions(callers: Binding[][]): Harm {
  const calls = callers.flatMap((own) => {
    const asks = own.filter(({ reference }) => ASKS_FOR_EXCEPTION.test(reference.name));
    const all = [...own.filter(({ reference }) => THROWS.test(reference.name)), ...asks];
    const targets = distinct(all.flatMap(({ to }) => to ?? []));
    const isDivided =
      distinct(targets.map(isGnu)).length > 1 ||
      distinct(targets.filter(isGnu).map(stateOf)).length > 1;
    return asks.length > 0 && isDivided ? all : [];
  });
  const symptom =
    'A crash or an abort where an exception is stored or thrown again: std::current_exception, std::future, or the bindings of a Python module.';
  return { severity: 'error', symptom, calls };
}

/** Streams that run in one copy, with the facets or the code of another. */
function dividedLocale(callers: Binding[][], copies: LoadedObject[]): Harm {
  const isApart = (one: LoadedObject, other: LoadedObject) =>
    stateOf(one) !== stateOf(other) ||
    (isEmbedded(one) !== isEmbedded(other) && !likenessOf(one.binary, other.binary).isSameCode);
  const calls = callers.flatMap((own) => {
    const streams = own.filter(
      ({ to, reference: { name } }) =>
        to &&
        copies.includes(to) &&
        isGnu(to) &&
        (STREAMS_AND_LOCALE.test(name) || FACET_ID.test(name)),
    );
    const [first, ...others] = distinct(streams.flatMap(({ to }) => to ?? []));
    return first && others.some((other) => isApart(first, other)) ? streams : [];
  });
  const symptom =
    'A crash or std::bad_cast in a stream, a locale or std::regex, or numbers that print as nothing. It depends on the order of loading.';
  return { severity: 'warning', symptom, calls };
}

function adviceFor(copies: LoadedObject[]) {
  const embedded = copies.filter(isEmbedded);
  if (embedded.length > 0) {
    return {
      fix: `Link ${namesOf(embedded)} without -static-libstdc++; or keep its copy to itself with --exclude-libs.`,
      commands: ['-Wl,--exclude-libs,ALL'],
    };
  }
  const fix = copies.every(isGnu)
    ? 'Keep one libstdc++, the newest: do not bundle a copy under another name.'
    : 'Build every part with the same -stdlib.';
  return { fix, commands: [] };
}

export function cxxRuntimeConflicts(process: Process): Hazard<MixedRuntimesCause>[] {
  const objects = liveObjects(process);
  const copies = objects.filter(({ symbols }) => exportsAny(symbols, EXCEPTION_STATE_NAMES));
  if (copies.length < 2) return [];
  const runtimes = objects.filter(identify);
  const intoRuntimes = objects
    .filter((object) => isEmbedded(object) || !runtimes.includes(object))
    .flatMap(({ bindings }) =>
      runtimes.flatMap((runtime) => bindings.reaching(runtime)).sort((a, b) => a.row - b.row),
    );
  const callers = [...groupBy(intoRuntimes, ({ from }) => from).values()];
  const captured: Harm = {
    severity: 'note',
    symptom:
      'None while the two are of one release. Another order of loading may divide the calls.',
    calls: intoRuntimes.filter(
      ({ from, to, reference }) =>
        to && to !== from && isEmbedded(to) && THROWS.test(reference.name),
    ),
  };
  const harm = [dividedExceptions(callers), dividedLocale(callers, copies), captured].find(
    ({ calls }) => calls.length > 0,
  );
  if (!harm) return [];
  const { severity, symptom, calls } = harm;
  const embedded = copies.filter(isEmbedded);
  const shared = copies.filter((copy) => !isEmbedded(copy) && isGnu(copy));
  const advice = adviceFor(copies);
  const [outlier = ''] = pathsOf([...embedded, ...copies]);
  return [
    {
      cause: {
        kind: 'two-cxx-runtimes',
        outlier,
        libraries: pathsOf(copies),
        names: copies.map(({ name }) => name),
      },
      severity,
      certainty: 'likely',
      consequence: `The program may crash in ${severity === 'error' ? 'an exception' : 'a stream'}`,
      isFatal: severity === 'error',
      message: `two C++ runtimes are loaded, ${namesOf(copies)}`,
      symptom,
      evidence: [
        ...embedded.map(
          ({ name }) => `${name} holds a static copy of the C++ runtime, and exports it`,
        ),
        ...firstLines(whoGetsWhat(calls)),
      ],
      ...advice,
      symbols: namesIn(calls),
      objects: pathsOf([...embedded, ...copies, ...calls.map(({ from }) => from)]),
      fixes: () =>
        shared.map(({ name, foundAt }) => ({
          fix: `As a stopgap, preload ${name}, so that it takes every call.`,
          environment: preloading(process, foundAt),
          untried: advice,
        })),
    },
  ];
}
