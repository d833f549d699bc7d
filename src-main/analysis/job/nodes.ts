// The nodes that a step of a job may run on, from what the script asks for and the site's table.
import { distinct } from '../../base/collections.ts';
import { AMD_ARCH, archOfName } from '../../facts/gpu-names.ts';
import { launcherNamed } from '../../facts/launchers.ts';
import type { Target } from '../../model/environment.ts';
import type { Partition } from '../../model/job.ts';
import type { Directives, Request } from '../../sources/job/directives.ts';
import type { ShellState } from '../../sources/shell/state.ts';
import { parseGpu } from '../device/launch/target.ts';

export interface Partitions {
  partitions?: Record<string, Partition>;
  defaultPartition?: string;
}

export interface NodeKind {
  target: Target;
  hwcaps: string[];
}

/** Sites name features as they like: `a100`, `gpu_v100_32g`, `cc80`, `GPU_CC:8.0`. */
function gpuNamedBy(word: string): string[] {
  const [, major, minor] = /(?:^|[_:-])(?:sm|cc)[_:-]?(\d{1,2})\.?(\d)$/i.exec(word) ?? [];
  if (major) return [`sm_${major}${minor}`];
  return archOfName(word) || AMD_ARCH.test(word) ? [word] : [];
}

/** Whether a step stays on the machine that runs the script, and can use its GPU. */
export function getsGpuHere(
  { launch, variables }: ShellState,
  { scheduler }: Directives,
  { gpu }: Target,
): boolean {
  const isSentAway = launch.through.some((name) => launcherNamed(name)?.kind === 'scheduler');
  if (scheduler !== null || isSentAway || launch.container?.told.nv === false) return false;
  const hidesAll = (list: string | null | undefined) => list === '' || list === '-1';
  const forCuda = variables.text('CUDA_VISIBLE_DEVICES');
  if (gpu === null || parseGpu(gpu).vendor === 'NVIDIA') return !hidesAll(forCuda);
  const forHip = variables.text('HIP_VISIBLE_DEVICES') ?? forCuda;
  return !hidesAll(forHip) && !hidesAll(variables.text('ROCR_VISIBLE_DEVICES'));
}

/** What a step's own `srun` asks for overrides the job's directives, and `given` overrides both. */
export function nodesFor(step: Request, job: Request, site: Partitions, given: Target): NodeKind[] {
  const lists = [...step.gpuWords, ...job.gpuWords].map((words) => words.flatMap(gpuNamedBy));
  const named = distinct(lists.find((gpus) => gpus.length > 0) ?? []);
  const asked = step.partitions.length > 0 ? step.partitions : job.partitions;
  const table = new Map(Object.entries(site.partitions ?? {}));
  const kinds = (asked.length > 0 ? asked : [site.defaultPartition ?? '']).flatMap((name) => {
    const { gpu = null, driver = null, hwcaps = [] } = table.get(name) ?? {};
    return (named.length > 0 ? named : [gpu]).map((each) => ({
      target: { gpu: given.gpu ?? each, driver: given.driver ?? driver },
      hwcaps,
    }));
  });
  return [...new Map(kinds.map((kind) => [JSON.stringify(kind), kind])).values()];
}
