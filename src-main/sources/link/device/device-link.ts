// Which of a line's files nvcc hands to nvlink, and for which architectures.
import { basename, dirname } from 'node:path';
import { distinct, groupBy } from '../../../base/collections.ts';
import { InputError, attempt } from '../../../base/errors.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import { DEVICE_RUNTIME_FILE } from '../../../facts/compiler-drivers.ts';
import {
  DEFAULT_ARCHITECTURES,
  cudaMajorAmong,
  isDeviceRegistration,
} from '../../../facts/cuda.ts';
import { ObjectFile } from '../../../formats/linkable/object-file.ts';
import { relocatableCodeIn } from '../../../formats/linkable/relocatable-code.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { DeviceFault, DeviceLink, DeviceModule } from '../../../model/link-device.ts';
import type { LinkInput, Piece } from '../../../model/link.ts';
import { nvccOption } from '../command/nvcc-options.ts';
import { flagsOf, isForNvlink, valuesOf } from '../command/pieces.ts';
import type { Shell } from '../command/programs.ts';
import type { ReadCommand } from '../command/read-command.ts';
import { namesIn, under } from '../files.ts';
import { deviceFaultsIn, type LoadedModule } from './resolve-device.ts';

const INERT_NVLINK_OPTION =
  /^--?(v|verbose|w|disable-warnings|g|debug|suppress-[\w-]+|dump-callgraph|m64)$/;

const notModelled = (what: string, reason: string) =>
  unseenAt('not-understood', what, reason, 'Run the link to see what nvlink says.');

/** nvlink leaves the device runtime out unless some code calls it. */
export const isDeviceRuntime = ({ foundAt }: LinkInput) =>
  basename(foundAt) === DEVICE_RUNTIME_FILE;

/** The folders that only the host's tools are told of, by -Xcompiler or -Xlinker. Real paths. */
function hostOnlyFolders(machine: Machine, shell: Shell, { settings, allPieces }: ReadCommand) {
  const real = (path: string) => machine.locate(under(shell.folder, path)).path;
  const own = allPieces.filter(({ words: [word = ''] }) => nvccOption(word)?.name === '-L');
  const drivers = settings.folders.filter(({ isUsers }) => !isUsers).map(({ path }) => path);
  const known = [...valuesOf(own, '-L'), ...drivers].map(real);
  return settings.folders.map(({ path }) => real(path)).filter((path) => !known.includes(path));
}

/** nvlink searches for `-l` as the host linker does, but knows neither -Bstatic nor scripts. */
export function nvlinkInputs(
  machine: Machine,
  shell: Shell,
  line: ReadCommand,
  inputs: LinkInput[],
): LinkInput[] {
  const hidden = hostOnlyFolders(machine, shell, line);
  const given = inputs.filter((input) => {
    const { piece, script, spelling, passedOver, content } = input;
    const own = line.pieces[piece ?? -1];
    if (script !== null || !(own ? isForNvlink(own) : isDeviceRuntime(input))) return false;
    if (!spelling.startsWith('-l')) return true;
    if (hidden.includes(dirname(input.foundAt))) return false;
    const isShadowed = passedOver.some(({ reason }) => reason === '-Bstatic is on');
    return !spelling.startsWith('-l:') && !isShadowed && content.kind !== 'missing';
  });
  const seen = new Set<string>();
  return given.filter(
    ({ content, path }) => content.kind !== 'archive' || (!seen.has(path) && seen.add(path)),
  );
}

function objectsOf({ content, foundAt }: LinkInput): { name: string; file: ObjectFile }[] {
  if (content.kind === 'object') return [{ name: basename(foundAt), file: content }];
  if (content.kind !== 'archive') return [];
  return content.members.flatMap((member) => {
    const file = content.open(member);
    return file instanceof ObjectFile ? { name: `${basename(foundAt)}(${member.name})`, file } : [];
  });
}

/** None for a shared library: its device code was linked when it was made, and is closed. */
export function deviceModulesOf(input: LinkInput): DeviceModule[] {
  return objectsOf(input).flatMap(({ name, file }) =>
    relocatableCodeIn(file.elf).map((code) => ({ name, input, file, code })),
  );
}

function defaultTarget(machine: Machine, inputs: LinkInput[]): string[] {
  const runtime = inputs.findLast((input) => input.piece === null && isDeviceRuntime(input));
  const names = runtime ? namesIn(machine, dirname(runtime.foundAt)) : [];
  return [DEFAULT_ARCHITECTURES.get(cudaMajorAmong(names)) ?? "nvcc's default architecture"];
}

/** As written: only those that look like `sm_80` are known to nvlink. */
function targetsOf(machine: Machine, pieces: Piece[], inputs: LinkInput[]): string[] {
  const codes = valuesOf(pieces, '-code');
  const generated = valuesOf(pieces, '-gencode').map((value) => /code=(.*)/.exec(value)?.[1] ?? '');
  const lists = [...(codes.length > 0 ? codes : valuesOf(pieces, '-arch').slice(-1)), ...generated];
  const all = distinct(lists.flatMap((list) => list.match(/[\w-]+/g) ?? []));
  const real = all.filter((name) => !name.startsWith('compute_') && name !== 'arch');
  if (all.length === 0) return defaultTarget(machine, inputs);
  return real.length > 0 ? real : all;
}

function faultsFor(modules: DeviceModule[], target: string, unseen: Unseen[]): DeviceFault[] {
  const load = (module: DeviceModule): LoadedModule[] => {
    const image = module.code.imageFor(target);
    const object = image && attempt(() => module.code.objectIn(image));
    if (!(object instanceof InputError)) return object ? [{ module, object }] : [];
    unseen.push(notModelled(module.name, `its device code cannot be read (${object.reason})`));
    return [];
  };
  const own = modules.filter(({ input }) => !isDeviceRuntime(input)).flatMap(load);
  const faults = deviceFaultsIn(own, target);
  if (!faults.some(({ kind }) => kind === 'undefined')) return faults;
  const runtime = modules.filter(({ input }) => isDeviceRuntime(input)).flatMap(load);
  return deviceFaultsIn([...own, ...runtime], target);
}

/** The modules that no earlier `nvcc -dlink` on the line has linked. */
export function unlinkedAmong(modules: DeviceModule[], inputs: LinkInput[]): DeviceModule[] {
  const registrations = (file: ObjectFile, kind: 'defined' | 'undefined') =>
    file.globals.filter((each) => each.kind === kind && isDeviceRegistration(each.name));
  const linked = new Set(
    inputs
      .flatMap(objectsOf)
      .flatMap(({ file }) => registrations(file, 'defined').map(({ name }) => name)),
  );
  return modules.filter(
    ({ file }) => !registrations(file, 'undefined').some(({ name }) => linked.has(name)),
  );
}

/** `inputs` are those of `nvlinkInputs`. Null with -nodlink. */
export function predictDeviceLink(
  machine: Machine,
  pieces: Piece[],
  inputs: LinkInput[],
): DeviceLink | null {
  const flags = flagsOf(pieces);
  if (flags.includes('-nodlink')) return null;
  const modules = inputs.flatMap(deviceModulesOf);
  const own = modules.filter(({ input }) => !isDeviceRuntime(input));
  const link = { isWholeLink: flags.includes('-dlink'), modules: own };
  if (unlinkedAmong(own, inputs).length === 0)
    return { ...link, targets: [], faults: [], unseen: [] };

  const written = targetsOf(machine, pieces, inputs);
  const targets = written.filter((name) => /^sm_\d+[af]?$/.test(name));
  const unknownOptions = [
    ...flags.filter((flag) => ['-dlto', '-lto', '-ewp'].includes(flag)),
    ...valuesOf(pieces, '-Xnvlink').filter((list) =>
      list.split(/[, ]/).some((option) => !INERT_NVLINK_OPTION.test(option)),
    ),
  ];
  const merged = [...groupBy(own, ({ file }) => file).values()].flatMap(([first, second]) =>
    first && second && first.code !== second.code ? first.name : [],
  );
  const unseen = [
    ...[...written.filter((name) => !targets.includes(name)), ...unknownOptions].map((what) =>
      notModelled(what, 'a device link with it is not modelled'),
    ),
    ...merged.map((name) => notModelled(name, 'it joins the device code of several objects')),
  ];
  const all = targets.flatMap((target) => faultsFor(modules, target, unseen));
  const once = groupBy(all, ({ kind, symbol }) => `${kind} ${symbol}`);
  const faults = [...once.values()].flatMap((alike) => alike.slice(0, 1));
  return { ...link, targets, faults, unseen };
}
