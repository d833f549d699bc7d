import {
  liveObjects,
  loadChain,
  namesIn,
  namesOf,
  needsDirectly,
  pathsOf,
} from '../../analysis/objects.ts';
import { mixturesOf, type Mixture } from '../../analysis/runtimes/mixtures.ts';
import { groupBy } from '../../base/collections.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { contestedLens } from '../shared/declarations.ts';
import { withoutPreload, workingFix } from '../shared/try-fix.ts';
import { exportCommands, firstLines, symbolList } from '../shared/wording.ts';

function whoGetsWhat(misbound: Binding[]): string[] {
  return [...groupBy(misbound, ({ from }) => from)].map(([caller, own]) => {
    const shares = [...groupBy(own, ({ to }) => to)].map(
      ([winner, won]) => `${symbolList(namesIn(won))} from ${winner?.name}`,
    );
    return `${caller.name} gets ${shares.join(', but ')}`;
  });
}

function adviceFor({ members, outlier }: Mixture, bringers: LoadedObject[]): string {
  const preloaded = members.find(({ role }) => role === 'preload');
  if (preloaded) return `Keep one runtime: take ${preloaded.name} out of LD_PRELOAD.`;
  const others = namesOf(members.filter((member) => member !== outlier));
  if (bringers.length === 0)
    return `Keep one runtime: load ${outlier.name} or ${others}, not both.`;
  return `Keep one runtime: rebuild ${namesOf(bringers)} without ${outlier.name}, using ${others}; or build the rest of the stack for ${outlier.name}.`;
}

function describe(process: Process, mixture: Mixture): Draft {
  const { title, symptom, severity, members, outlier, misbound } = mixture;
  const bringers = liveObjects(process).filter(
    (object) => needsDirectly(object, outlier) && !members.includes(object),
  );
  const tryFix = workingFix(
    process,
    members.map((member) => withoutPreload(process, member)),
    (changed) => mixturesOf(changed).every((each) => each.title !== title),
  );
  const bindsAsLinked = severity === 'note' && misbound.length === 0;
  return {
    severity,
    certainty: severity === 'error' ? 'certain' : 'likely',
    message: `the process loads ${title}: ${namesOf(members)}`,
    symptom,
    evidence: [
      ...firstLines(whoGetsWhat(misbound)),
      ...(bindsAsLinked ? ['each caller reaches the one that it was linked with'] : []),
      ...members.map((member) => `${member.name} comes in through ${loadChain(member)}`),
    ],
    fix: adviceFor(mixture, bringers),
    commands: tryFix ? exportCommands(process, tryFix) : [],
    symbols: namesIn(misbound),
    objects: pathsOf([outlier, ...members, ...bringers, ...misbound.map(({ from }) => from)]),
    tryFix,
  };
}

export const mixedRuntimes = {
  id: 'mixed-runtimes',
  side: 'host',
  subject: 'symbols',
  explainedBy: ['added', 'removed', 'order', 'file', 'winner'],
  lens: contestedLens,
  mergeKey: ({ objects, message }) => [...objects.slice(0, 1), message],
  check: ({ process }) => mixturesOf(process).map((mixture) => describe(process, mixture)),
} as const satisfies Rule;
