// A published package often keeps the kernels for one kind of GPU in a file of their own, and uses it
// only on that kind. The package supports a GPU if its main device code does.
import { forecast } from '../../analysis/device/launch/forecast.ts';
import { platformOf } from '../../analysis/device/launch/target.ts';
import { declares, originOf } from '../../analysis/origin.ts';
import { attempt } from '../../base/errors.ts';
import { CUDA_DEPENDENCY } from '../../facts/cuda.ts';
import type { Cause } from '../../model/cause.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { asUnreached, prebuiltAs } from './reach.ts';

/** Whether a larger file of the same package, or of the same SDK, has kernels for the GPU. */
function hasMainKernels({ process: { machine }, target, install }: RuleInput, path: string) {
  const platform = platformOf(target);
  const origin = originOf(machine, path);
  const { size } = machine.open(path).source;
  const isKin = (other: string) =>
    origin.kind === 'package'
      ? origin.owner.libraries.includes(other)
      : declares(machine, path, other);
  return install?.survey.members.some((other) => {
    const binary = machine.open(other.path);
    if (!platform || binary.source.size <= size || !isKin(other.path)) return false;
    return attempt(() => forecast(binary, platform).successes.length > 0) === true;
  });
}

/**
 * Whether the draft is about a plug-in of a conda package that asks for no CUDA, as UCX, which comes
 * with Open MPI. A wheel's dependencies show less, since wheels may count on the system's CUDA.
 */
export function isOfUnaskedPlugin(
  { process, install }: RuleInput,
  { objects }: Pick<Draft, 'objects'>,
): boolean {
  const member = install?.member;
  if (member?.kind !== 'plug-in' || !objects.includes(member.path)) return false;
  const origin = originOf(process.machine, member.path);
  if (origin.kind !== 'package' || origin.owner.installer !== 'conda') return false;
  return !origin.owner.depends.some((name) => CUDA_DEPENDENCY.test(name));
}

/** Adjusts a device rule's draft for the case that its first object is a published file. */
export function inLightOfPublisher<C extends Cause>(input: RuleInput, draft: Draft<C>): Draft<C> {
  const [path] = draft.objects;
  const name = path && prebuiltAs(input.process.machine, path);
  if (!path || !name) return draft;
  const needsRebuild = draft.commands.length > 0;
  const fix =
    draft.severity === 'note'
      ? 'Nothing: it was published so.'
      : `Install a release of ${name} that supports this GPU and driver.`;
  const advised = needsRebuild ? { ...draft, fix, commands: [] } : draft;
  if (!input.install || draft.severity === 'note') return advised;
  // A warning means that the file's other kernels do launch.
  return draft.severity === 'warning' ||
    isOfUnaskedPlugin(input, draft) ||
    hasMainKernels(input, path)
    ? asUnreached(advised)
    : advised;
}
