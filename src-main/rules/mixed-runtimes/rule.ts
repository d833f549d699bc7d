import { groupBy } from '../../base/collections.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';
import { mixturesOf, type Mixture } from '../../analysis/runtimes/mixtures.ts';
import { liveObjects, loadChain, namesIn, namesOf, needsDirectly, pathsOf } from '../../analysis/objects.ts';
import type { Draft, Rule } from '../rule.ts';
import { withoutPreload, workingFix } from '../shared/try-fix.ts';
import { exportCommands, firstLines, symbolList } from '../shared/wording.ts';

function whoGetsWhat(astray: Binding[]): string[] {
  return [...groupBy(astray, ({ from }) => from)].map(([caller, own]) => {
    const shares = [...groupBy(own, ({ to }) => to)].map(
      ([winner, won]) => `${symbolList(namesIn(won))} from ${winner?.name}`,
    );
    return `${caller.name} gets ${shares.join(', but ')}`;
  });
}

function adviceFor({ members, odd }: Mixture, bringers: LoadedObject[]): string {
  const preloaded = members.find(({ role }) => role === 'preload');
  if (preloaded) return `Keep one runtime: take ${preloaded.name} out of LD_PRELOAD.`;
  const others = namesOf(members.filter((member) => member !== odd));
  if (bringers.length === 0) return `Keep one runtime: load ${odd.name} or ${others}, not both.`;
  return `Keep one runtime: rebuild ${namesOf(bringers)} without ${odd.name}, using ${others}; or build the rest of the stack for ${odd.name}.`;
}

function describe(process: Process, mixture: Mixture): Draft {
  const { title, symptom, severity, members, odd, astray } = mixture;
  const bringers = liveObjects(process).filter(
    (object) => needsDirectly(object, odd) && !members.includes(object),
  );
  const tryFix = workingFix(
    process,
    members.map((member) => withoutPreload(process, member)),
    (changed) => mixturesOf(changed).every((each) => each.title !== title),
  );
  const hasNoStrays = severity === 'note' && astray.length === 0;
  return {
    severity,
    certainty: severity === 'error' ? 'certain' : 'likely',
    message: `the process loads ${title}: ${namesOf(members)}`,
    symptom,
    evidence: [
      ...firstLines(whoGetsWhat(astray)),
      ...(hasNoStrays ? ['each caller reaches the one that it was linked with'] : []),
      ...members.map((member) => `${member.name} comes in through ${loadChain(member)}`),
    ],
    fix: adviceFor(mixture, bringers),
    commands: tryFix ? exportCommands(process, tryFix) : [],
    symbols: namesIn(astray),
    objects: pathsOf([odd, ...members, ...bringers, ...astray.map(({ from }) => from)]),
    tryFix,
  };
}

export const mixedRuntimes: Rule = {
  id: 'mixed-runtimes',
  check: ({ process }) => mixturesOf(process).map((mixture) => describe(process, mixture)),
};
