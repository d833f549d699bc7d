// The GPU that a program gets on a machine: the first that its variables leave visible.
import { distinct } from '../../../base/collections.ts';
import { listed, shellWord } from '../../../base/text.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import { AMD_INTEGRATED, archOfName } from '../../../facts/gpu-names.ts';
import { UNNAMED_GPU, gfxName, type Gpus } from '../../../machine/gpus.ts';
import { NO_TARGET, type AboutTarget, type Target } from '../../../model/environment.ts';
import { checkTarget, parseGpu } from './target.ts';

/** The value of `--gpu` that asks for no GPU at all. */
export const NO_GPU = 'none';

export interface TargetChoice extends AboutTarget {
  target: Target;
}

/** The runtimes take a list up to its first entry that names no device. */
function chosenBy<T>(list: string | undefined, all: T[], find: (entry: string) => T[]): T[] {
  if (list === undefined) return all;
  const chosen: T[] = [];
  for (const entry of list.split(',').map((each) => each.trim())) {
    const found = /^\d+$/.test(entry) ? all.slice(Number(entry)).slice(0, 1) : find(entry);
    if (found.length === 0) break;
    chosen.push(...found);
  }
  return chosen;
}

const smOfModel = (model: string) => Number(archOfName(model)?.replace('sm_', '') ?? 0);

/** CUDA numbers the fastest GPU first, unless told otherwise. The newest stands in for the fastest. */
function visibleNvidia({ nvidia, variables }: Gpus): string[] {
  const ordered =
    variables.CUDA_DEVICE_ORDER === 'PCI_BUS_ID'
      ? nvidia
      : nvidia.toSorted((a, b) => smOfModel(b.model) - smOfModel(a.model));
  // A MIG instance's id does not say which GPU it is a part of.
  const byId = (entry: string) =>
    ordered.filter(
      ({ uuid }) =>
        entry.startsWith('MIG-') || (entry.startsWith('GPU-') && (uuid?.startsWith(entry) ?? true)),
    );
  return chosenBy(variables.CUDA_VISIBLE_DEVICES, ordered, byId).map(({ model }) => model);
}

function visibleAmd({ amd, variables }: Gpus): string[] {
  const among = (list: string | undefined, all: string[]) =>
    chosenBy(list, all, (entry) => (entry.startsWith('GPU-') ? all : []));
  const forHip = variables.HIP_VISIBLE_DEVICES ?? variables.CUDA_VISIBLE_DEVICES;
  const visible = among(forHip, among(variables.ROCR_VISIBLE_DEVICES, amd));
  const [, major, minor, step] =
    /^(\d{1,2})\.(\d)\.(\d|1[0-5])$/.exec(variables.HSA_OVERRIDE_GFX_VERSION ?? '') ?? [];
  const archs = major
    ? visible.map(() => gfxName(Number(major), Number(minor), Number(step)))
    : visible.filter((arch) => !AMD_INTEGRATED.test(arch));
  const mode = { 0: ':xnack-', 1: ':xnack+' }[variables.HSA_XNACK ?? ''] ?? '';
  return archs.map((arch) => arch + mode);
}

const archOf = (name: string) => (name.startsWith('gfx') ? name.split(':')[0] : archOfName(name));

function unknownModel(model: string, control: string): Unseen {
  const reason =
    model === UNNAMED_GPU
      ? 'its driver does not give its model, so no launch was predicted'
      : `linkscope does not know the model "${model}", so no launch was predicted`;
  const remedy = `Give ${control} the number that \`nvidia-smi --query-gpu=compute_cap --format=csv\` prints.`;
  return unseenAt('not-understood', 'the GPU', reason, remedy);
}

function hidingNotices({ nvidia, amd, variables }: Gpus): string[] {
  const settings = Object.entries(variables).flatMap(([name, value]) =>
    name.endsWith('_VISIBLE_DEVICES') ? `${name}=${shellWord(value)}` : [],
  );
  const hasGpu = nvidia.length > 0 || amd.some((arch) => !AMD_INTEGRATED.test(arch));
  return hasGpu && settings.length > 0 ? [`No GPU is visible under ${listed(settings)}.`] : [];
}

/** Whether a GPU that the user named may be one of these, so that their driver is its driver. */
function mayBeAmong(typed: string, models: string[]): boolean {
  const { arch } = parseGpu(typed);
  return models.some((model) => (archOfName(model) ?? arch) === arch);
}

/** Applies the options to a stored target, such as a snapshot's. It throws if one makes no sense. */
export function targetOver(stored: Target, given: Partial<Target>): Target {
  const isOff = given.gpu?.toLowerCase() === NO_GPU;
  const base = isOff ? NO_TARGET : stored;
  const target = {
    gpu: isOff ? null : (given.gpu ?? base.gpu),
    driver: given.driver ?? base.driver,
  };
  checkTarget(target);
  return target;
}

/**
 * `gpus` is absent where nothing is known of the machine. An option in `given` beats it.
 * `control` is how the user chooses another GPU.
 */
export function chooseTarget(
  gpus: Gpus | undefined,
  given: Partial<Target>,
  control = '--gpu',
): TargetChoice {
  const asked = targetOver(NO_TARGET, given);
  const plain = { target: asked, notices: [], unseen: [] };
  if (!gpus || (given.gpu && asked.gpu === null)) return plain;
  const nvidia = visibleNvidia(gpus);
  if (asked.gpu !== null) {
    const driver = mayBeAmong(asked.gpu, nvidia) ? gpus.driver : null;
    return { ...plain, target: targetOver({ gpu: null, driver }, given) };
  }
  const [first, ...rest] = [...nvidia, ...visibleAmd(gpus)];
  if (first === undefined) {
    const notices = hidingNotices(gpus);
    const isHidden = chosenBy(gpus.variables.CUDA_VISIBLE_DEVICES, [true], () => []).length === 0;
    const driver = notices.length > 0 || isHidden ? null : gpus.driver;
    return { ...plain, target: targetOver({ gpu: null, driver }, given), notices };
  }
  const arch = archOf(first);
  const others = distinct(rest.filter((name) => (archOf(name) ?? name) !== (arch ?? first)));
  const mixture = `The machine also has ${listed(others)}. ${first} is taken to be device 0; check another with ${control}.`;
  const found = { gpu: arch ? first : null, driver: nvidia.length > 0 ? gpus.driver : null };
  return {
    target: targetOver(found, given),
    notices: others.length > 0 ? [mixture] : [],
    unseen: arch ? [] : [unknownModel(first, control)],
  };
}
