// An environment in words, and the commands that give the same answer as the one on show.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { distinct } from '../../base/collections.ts';
import { counted, shellWord } from '../../base/text.ts';
import { PYTHON } from '../../facts/library-names.ts';
import type { ImageFile } from '../../machine/file-tree.ts';
import type { Machine } from '../../machine/machine.ts';
import {
  AS_LINKED,
  type Dlopen,
  type Environment,
  type ProcessSpec,
} from '../../model/environment.ts';
import { formatDlopen } from '../../model/loader-variables.ts';
import { isUnloaded, type Process } from '../../model/process.ts';
import type { RunEvidence } from '../../model/run.ts';

const MOST_DLOPENS_SPELLED = 6;
const RTLD = { lazy: 1, now: 2, deepbind: 8, global: 256 };

/** What turns a run's dlopens into these. */
function dlopenFlags(recorded: Dlopen[], calls: Dlopen[]): string[] {
  const namesOf = (all: Dlopen[]) => distinct(all.map(({ name }) => name));
  const keyOf = (call: Dlopen) => `${formatDlopen(call)} ${call.optional}`;
  const spelled = new Set(recorded.map(keyOf));
  const changed = calls.filter((call) => !spelled.has(keyOf(call)));
  const names = namesOf(calls);
  const asGiven = namesOf([...recorded, ...changed]).filter((name) => names.includes(name));
  const inOrderFrom = names.findIndex((_, at) =>
    isDeepStrictEqual(
      names.slice(at),
      asGiven.filter((name) => names.indexOf(name) >= at),
    ),
  );
  return [
    ...changed.flatMap((request) => ['--dlopen', formatDlopen(request)]),
    ...names.slice(0, inOrderFrom).flatMap((name) => ['--import-order', name]),
    ...namesOf(recorded).flatMap((name) => (names.includes(name) ? [] : ['--skip-dlopen', name])),
  ];
}

/** The flags that make `environment` of `base`. */
function environmentFlags(environment: Environment, base = AS_LINKED): string[] {
  const flag = (
    name: string,
    part: 'libraryPath' | 'preload' | 'linkOrder' | 'hwcaps',
    separator: string,
  ) =>
    isDeepStrictEqual(environment[part], base[part])
      ? []
      : [name, environment[part].join(separator)];
  return [
    ...flag('--library-path', 'libraryPath', ':'),
    ...flag('--preload', 'preload', ':'),
    ...dlopenFlags(base.dlopen, environment.dlopen),
    ...flag('--link-order', 'linkOrder', ','),
    ...flag('--hwcaps', 'hwcaps', ','),
  ];
}

export function environmentSummary(environment: Environment, run?: RunEvidence): string {
  const { length } = environment.dlopen;
  const isLong = !run && length > MOST_DLOPENS_SPELLED;
  const flags = environmentFlags(
    isLong ? { ...environment, dlopen: [] } : environment,
    run?.environment,
  );
  const words = [...flags.map(shellWord), ...(isLong ? [`(${counted(length, 'dlopen')})`] : [])];
  if (run) return words.length > 0 ? `as in the run, but ${words.join(' ')}` : 'as in the run';
  return words.join(' ') || 'as linked';
}

function imageFlags({ path, binds, nv }: ImageFile): string[] {
  const given = binds.flatMap(({ kind, from, at }) =>
    kind === 'driver' ? [] : ['--bind', `${from}:${at}`],
  );
  return ['--image', path, ...given, ...(nv ? ['--nv'] : [])];
}

function sourceFlags({ root, tree }: Machine, { source }: ProcessSpec, run?: RunEvidence) {
  if (tree.image) return imageFlags(tree.image);
  const files = tree.snapshot ? ['--snapshot', tree.snapshot] : root ? ['--sysroot', root] : [];
  if (!source || !run) return files;
  if (source.kind === 'pid') return ['--pid', String(source.pid)];
  const process = source.process ?? (run.choices.length > 1 ? run.chosen : undefined);
  return [
    ...files,
    ...(source.path === tree.snapshot ? [] : ['--recording', source.path]),
    ...(process === undefined ? [] : ['--process', process]),
  ];
}

/** Whether the command would take what it is not told from its reader's shell and machine. */
const takesDefaults = ({ root, tree }: Machine, run?: RunEvidence) =>
  !run && !root && !tree.snapshot;

function processFlags(machine: Machine, spec: ProcessSpec, run?: RunEvidence): string[] {
  const { libraryPath, preload } = spec.environment;
  const leavesAny = libraryPath.length === 0 || preload.length === 0;
  return [
    ...sourceFlags(machine, spec, run),
    ...(takesDefaults(machine, run) && leavesAny ? ['--as-linked'] : []),
    ...environmentFlags(spec.environment, run?.environment),
  ];
}

/** The `linkscope check` command that gives the same answer. `run` is that of the spec's process. */
export function checkCommand(
  machine: Machine,
  spec: ProcessSpec,
  { run, paths = [spec.program] }: { run?: RunEvidence; paths?: string[] } = {},
): string {
  const { target } = spec;
  const words = [
    ...(run ? [] : paths),
    ...processFlags(machine, spec, run),
    ...(target.gpu || takesDefaults(machine, run) ? ['--gpu', target.gpu ?? 'none'] : []),
    ...(target.driver ? ['--driver', target.driver] : []),
  ];
  return ['linkscope', 'check', ...words].map(shellWord).join(' ');
}

/** The `linkscope trace` command that gives the same answer. */
export function traceCommand(
  machine: Machine,
  spec: ProcessSpec,
  symbol: string,
  run?: RunEvidence,
) {
  const operands = [
    ...(symbol.startsWith('-') ? ['--'] : []),
    ...(run ? [] : [spec.program]),
    symbol,
  ];
  const words = ['linkscope', 'trace', ...processFlags(machine, spec, run), ...operands];
  return words.map(shellWord).join(' ');
}

/** Each dlopen as the arguments of a C or Python call. A path spares us the caller's run path. */
function dlopenArguments(calls: Dlopen[], process?: Process): string[] {
  return calls.flatMap(({ name, global, deepbind, lazy }, at) => {
    const root = process?.dlopens[at]?.root;
    if (root && isUnloaded(root) && calls[at]?.optional) return [];
    const path = root && !name.includes('/') ? process.machine.spelledInside(root.foundAt) : name;
    const mode =
      (lazy ? RTLD.lazy : RTLD.now) + (global ? RTLD.global : 0) + (deepbind ? RTLD.deepbind : 0);
    return `${JSON.stringify(path)}, ${mode}`;
  });
}

/** A library whose constructor makes the dlopens, and ends the program before `main`. */
function openerSource(calls: string[]): string {
  const body = calls.map((call) => `dlopen(${call}); `).join('');
  const declarations = 'void *dlopen(const char *, int); void _exit(int);';
  return `${declarations} __attribute__((constructor)) static void open_all(void) { ${body}_exit(0); }`;
}

/**
 * A command with which the user can ask the real loader. Unlike linkscope, it runs the program.
 * Python makes the dlopens itself. For any other program, a preloaded library makes them.
 */
export function loaderCommand(
  { program, environment }: ProcessSpec,
  symbol: string,
  process?: Process,
) {
  const calls = dlopenArguments(environment.dlopen, process);
  const isPython = PYTHON.test(basename(program));
  const needsOpener = calls.length > 0 && !isPython;
  const variables = Object.entries({
    LD_LIBRARY_PATH: environment.libraryPath.map(shellWord),
    LD_PRELOAD: [...environment.preload.map(shellWord), ...(needsOpener ? ['"$opener"'] : [])],
    LD_BIND_NOW: ['1'],
    LD_DEBUG: ['bindings'],
  }).flatMap(([name, parts]) => (parts.length > 0 ? `${name}=${parts.join(':')}` : []));

  const script = ['import ctypes', ...calls.map((call) => `ctypes.CDLL(${call})`)].join('; ');
  const words = isPython && calls.length > 0 ? [program, '-c', script] : [program];
  const filter = `2>&1 | grep -wF -e ${shellWord(symbol)}`;
  const run = [...variables, ...words.map(shellWord), filter].join(' ');
  if (!needsOpener) return run;
  const compile = `printf %s ${shellWord(openerSource(calls))} | cc -shared -fPIC -xc - -ldl -o "$opener"`;
  return `opener=$(mktemp) && ${compile} && ${run}; rm "$opener"`;
}
