// The severity of a binding hazard, adjusted for who published the files and for what a run showed.
import { dependencyTree } from '../../analysis/objects.ts';
import { isPublished, unseenRecordsOf, wereShippedTogether } from '../../analysis/origin.ts';
import { incompleteness } from '../../base/unseen.ts';
import type { Cause } from '../../model/cause.ts';
import type { LoadedObject } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';

/** A draft whose `message` states the fact alone, and whose severity is that of a user's own build. */
export interface Hazard<C extends Cause> extends Draft<C> {
  /** What will go wrong. It opens the headline of an error or a warning. */
  consequence: string;
  /** It ends the run, if the run gets there. */
  isFatal?: boolean;
}

const CRASHES = ['SIGSEGV', 'SIGABRT', 'SIGBUS'];

/**
 * In an install, a published plug-in is tried in whatever defines its symbols. In real use it may
 * never be loaded there.
 */
function isPairingAssumed({ process, install }: RuleInput, parties: LoadedObject[]): boolean {
  const plugin = install?.host && process.objects.find(({ path }) => path === install.member.path);
  if (!plugin || !isPublished(process.machine, plugin.path)) return false;
  const isBrought = (party: LoadedObject) => party.dlopen === plugin.dlopen;
  const own = dependencyTree(plugin);
  return parties.some(isBrought) && parties.some((party) => !own.has(party));
}

/** Why a hazard among these files is only a note; null if it is not. */
export function excuseFor(input: RuleInput, parties: LoadedObject[]): string | null {
  if (wereShippedTogether(input.process, parties))
    return 'these files were published to run together';
  return isPairingAssumed(input, parties)
    ? 'nothing shows that these files are ever loaded together'
    : null;
}

/** The hazard with its severity unreduced. */
export function stated<C extends Cause>(hazard: Hazard<C>): Draft<C> {
  return { ...hazard, message: `${hazard.consequence}: ${hazard.message}` };
}

/** `excuse` is given where the hazard sums up several, each with parties of its own. */
export function weighed<C extends Cause>(
  input: RuleInput,
  draft: Hazard<C>,
  excuse?: string | null,
): Draft<C> {
  if (draft.severity === 'note') return draft;
  const { machine, objects, run } = input.process;
  const ending = draft.isFatal && run && !run.isWhatIf ? run.ending : null;
  if (ending?.signal && CRASHES.includes(ending.signal) && draft.severity === 'error') {
    return {
      ...stated(draft),
      evidence: [...draft.evidence, `the run was ended by ${ending.signal}`],
    };
  }
  const parties = objects.filter(({ path }) => draft.objects.includes(path));
  const reason = excuse === undefined ? excuseFor(input, parties) : excuse;
  if (reason) {
    return {
      ...draft,
      severity: 'note',
      certainty: 'likely',
      symptom: `Probably none: ${reason}. Otherwise: ${draft.symptom}`,
      fix: `Nothing, unless you see that. It is then for the publisher to change: ${draft.fix}`,
    };
  }
  const { unseen } = incompleteness(unseenRecordsOf(machine, draft.objects));
  if (unseen.length > 0) return { ...stated(draft), unsettledBy: unseen };
  if (ending?.code !== 0) return stated(draft);
  return {
    ...draft,
    severity: 'warning',
    certainty: 'likely',
    message: `The run ended normally, but another may not: ${draft.message}`,
    symptom: `None in the run that was recorded. In another: ${draft.symptom}`,
  };
}
