import fs from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  chooseTarget,
  targetOver,
  type TargetChoice,
} from '../analysis/device/launch/default-target.ts';
import { Session } from '../app/session.ts';
import { NO_SETTINGS, siteSettings, type SiteSettings } from '../app/site-settings.ts';
import { distinct, lazy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { onFirstUse } from '../base/on-first-use.ts';
import { listed } from '../base/text.ts';
import type { Unseen } from '../base/unseen.ts';
import { defaultIndexIfAny } from '../index/store/location.ts';
import { gpusHere } from '../machine/gpus.ts';
import { liveMachine, type Machine } from '../machine/machine.ts';
import { EMPTY_CATALOG, bothCatalogs, catalogOn, type Catalog } from '../model/catalog.ts';
import {
  AS_LINKED,
  type Environment,
  type ProcessSpec,
  type RunSource,
  type Target,
} from '../model/environment.ts';
import { environmentFromVariables, tuningIn } from '../model/loader-variables.ts';
import type { RunEvidence } from '../model/run.ts';
import { isRecording } from '../sources/run/recognise.ts';
import type * as Runs from '../sources/run/run.ts';
import {
  environmentOver,
  givenSource,
  givenTarget,
  isAboutHere,
  type ProcessOptions,
} from './options.ts';
import { modulesFor, withModules } from './modules.ts';
import { remark } from './output.ts';
import { remarkOnDefaults } from './setting.ts';

/** A session, with the environment and the GPU that a command's options describe. */
export interface CommandSession {
  session: Session;
  /** For a program that is named. `specOf` gives the environment of a recorded or live one. */
  environment: Environment;
  target: Target;
  /** What is uncertain about a target that was taken from this machine. */
  aboutTarget: Omit<TargetChoice, 'target'>;
  /** The run that stands for PROGRAM, if the options name one or the snapshot was taken of one. */
  source?: RunSource;
  options: ProcessOptions;
  settings: SiteSettings;
  /** What holds where the options say nothing: a snapshot's own setting, or this shell's variables. */
  defaults: Defaults;
}

interface Defaults {
  environment: Environment;
  source?: RunSource;
}

const runs = onFirstUse<typeof Runs>(() => import.meta.resolve('../sources/run/run.ts'));

const sessionOn = (machine: Machine, catalog: Catalog) =>
  new Session(machine, catalog, (source) => runs().openRun(machine, source));

/** Without `--db`, the default index is used if there is one, and is never made. */
async function indexedCatalog(machine: Machine, db: string | undefined): Promise<Catalog> {
  const path = db ?? defaultIndexIfAny();
  if (path === null || !fs.existsSync(path)) {
    if (db !== undefined) throw new InputError(db, 'no index here; run `linkscope scan` first');
    return EMPTY_CATALOG;
  }
  const { openIndex } = await import('../index/store/index.ts');
  const index = lazy(() => openIndex(path));
  if (db !== undefined) index();
  return catalogOn(machine, () => index().catalog(null));
}

/** The site's shared index is asked after the user's own. */
async function catalogFor(
  machine: Machine,
  { db }: ProcessOptions,
  settings: SiteSettings,
): Promise<Catalog> {
  const own = await indexedCatalog(machine, db);
  if (db !== undefined || settings.index === undefined) return own;
  try {
    return bothCatalogs(own, await indexedCatalog(machine, settings.index));
  } catch (error) {
    // It gives only hints, and the user cannot mend it.
    if (!(error instanceof InputError)) throw error;
    const reason = fs.existsSync(settings.index) ? error.reason : 'it is not there';
    remark(`the site's index ${settings.index} gives no hints: ${reason}`);
    return own;
  }
}

function optionsOver(options: ProcessOptions, defaults: Defaults) {
  const source = givenSource(options) ?? defaults.source;
  if (options.process !== undefined && options.recording === undefined) {
    throw new InputError('--process', 'chooses among the processes of a --recording');
  }
  // These two options name dlopens of the run, so they do not apply to other programs.
  const own = source ? { ...options, importOrder: [], skipDlopen: [] } : options;
  return { environment: environmentOver(defaults.environment, own), source, options, defaults };
}

/** The same files under other options, for the second side of a comparison. */
export function underOptions(given: CommandSession, options: ProcessOptions): CommandSession {
  const setting = optionsOver(options, given.defaults);
  const environment = withModules(setting.environment, given.session.cluster.modules, options);
  return { ...given, ...setting, environment };
}

/** A recording that is named where a program or a folder may stand is taken as `--recording`. */
export function withRunNamed<Options extends ProcessOptions>(options: Options, paths: string[]) {
  const recording = givenSource(options) ? undefined : paths.find(isRecording);
  if (recording === undefined) return { options, paths };
  return { options: { ...options, recording }, paths: paths.filter((path) => path !== recording) };
}

async function snapshotSession(path: string, options: ProcessOptions): Promise<CommandSession> {
  const { openSnapshot } = await import('../snapshot/open.ts');
  const { machine, environment, target, index, source } = openSnapshot(resolve(path));
  await modulesFor(machine, options, NO_SETTINGS, false);
  return {
    session: sessionOn(
      machine,
      catalogOn(machine, () => index.catalog(null)),
    ),
    ...optionsOver(options, { environment, source }),
    target: targetOver(target, givenTarget(options)),
    aboutTarget: { notices: [], unseen: [] },
    settings: NO_SETTINGS,
  };
}

interface SessionNeeds {
  /** A command that prints no findings is spared loading SQLite. */
  withIndex?: boolean;
  /** False for a command whose answer no GPU changes. */
  withGpu?: boolean;
  /** The answer itself says what was taken from this shell and this machine. */
  statesSetting?: boolean;
}

async function filesAndVariables({ packed, sysroot, asLinked, env }: ProcessOptions) {
  if (packed) return (await import('../sources/packed.ts')).openPacked(packed);
  // A program that is compared with a run is still started from this shell.
  const variables = sysroot === undefined ? process.env : {};
  const tuning = asLinked || env !== undefined ? {} : tuningIn(variables);
  const environment = { ...AS_LINKED, ...environmentFromVariables(variables), ...tuning };
  return { machine: liveMachine(sysroot), environment };
}

export async function openSession(
  options: ProcessOptions,
  { withIndex = true, withGpu = true, statesSetting = false }: SessionNeeds = {},
): Promise<CommandSession> {
  if (options.snapshot !== undefined) return snapshotSession(options.snapshot, options);
  const { machine, environment } = await filesAndVariables(options);
  const isHere = isAboutHere(options);
  const setting = optionsOver(options, { environment });
  const gpus = (isHere || options.nv) && withGpu ? gpusHere(process.env) : undefined;
  const { target, ...aboutTarget } = chooseTarget(gpus, givenTarget(options));
  const settings = siteSettings();
  // The index is of this machine's files.
  const catalog =
    withIndex && !options.packed ? await catalogFor(machine, options, settings) : EMPTY_CATALOG;
  const session = sessionOn(machine, catalog);
  const modules = await modulesFor(machine, options, settings, isHere);
  session.cluster = { variables: isHere ? process.env : {}, modules, site: settings };
  setting.environment = withModules(setting.environment, modules, options);
  const given = { session, ...setting, target, aboutTarget, settings };
  if (isHere && !statesSetting) remarkOnDefaults(given);
  return given;
}

/** A run has the GPU that it ran on. A snapshot's own run has the one that the snapshot stores. */
export function targetOf(given: CommandSession, source: RunSource | undefined): TargetChoice {
  const { session, options, target, aboutTarget, defaults } = given;
  if (!source || source === defaults.source) return { target, ...aboutTarget };
  return chooseTarget(session.run(source).recording.gpus, givenTarget(options));
}

/** A file or folder that the user typed. A bare name that is not here is looked up on PATH. */
export function requireTyped(machine: Machine, typed: string) {
  if (typed.includes('/') || ['file', 'directory'].includes(machine.locateTyped(typed).kind)) {
    return machine.require(typed);
  }
  const onPath = (machine.tree.image?.programPath ?? process.env.PATH ?? '')
    .split(':')
    .filter((folder) => folder.startsWith('/'))
    .map((folder) => `${machine.root}${folder}/${typed}`)
    .find((path) => machine.locate(path).kind === 'file');
  return machine.require(onPath ?? typed);
}

/** The process of a run that PROGRAM names. A snapshot may also hold programs that never ran. */
function sourceFor({ session, source, options }: CommandSession, program: string | undefined) {
  if (!source || program === undefined) return source;
  const { path } = requireTyped(session.machine, program);
  const isChosen = options.recording === undefined || options.process !== undefined;
  if (isChosen && path === session.run(source).program) return source;
  if (source.kind === 'pid') {
    throw new InputError(program, `process ${source.pid} runs ${session.run(source).program}`);
  }
  if (options.recording === undefined) return undefined;
  // A log has the name of a symlink, such as python, and not that of its target, python3.12.
  return { ...source, process: program.includes('/') ? resolve(program) : path };
}

function remarkOnRun({ title, basis, choices, chosen }: RunEvidence, isChosen: boolean): void {
  remark(`${title}. ${basis}`);
  const others = choices.filter(({ id }) => id !== chosen).map(({ id }) => id);
  if (others.length > 0 && !isChosen) remark(`--process shows the others: ${listed(others, 12)}`);
}

/** What a command is to load. PROGRAM may be left out where the options name a run. */
export function specOf(given: CommandSession, program?: string): ProcessSpec {
  const { session, environment, target, options } = given;
  if (
    program !== undefined &&
    !given.source &&
    !session.machine.tree.snapshot &&
    !options.packed &&
    isRecording(program)
  ) {
    return specOf(underOptions(given, { ...options, recording: program }));
  }
  const source = sourceFor(given, program);
  if (source) {
    const run = session.run(source);
    remarkOnRun(run.evidence, (program ?? options.process) !== undefined);
    const changed = environmentOver(run.environment, options, true);
    if (!isDeepStrictEqual(changed, run.environment)) {
      remark('the options change that run, so all of this answer is a prediction');
    }
    return {
      program: run.program,
      environment: changed,
      target: targetOf(given, source).target,
      source,
    };
  }
  if (program === undefined) {
    throw new InputError('PROGRAM', 'missing; name one, or give --recording FILE or --pid N');
  }
  return { program: requireTyped(session.machine, program).path, environment, target };
}

/** For a command that takes files: those that were typed, or else all that the run loaded. */
export function filesOf(
  given: CommandSession,
  typed: string[],
): { machine: Machine; paths: string[]; target: Target; unseen: Unseen[] } {
  const { session, source, target } = given;
  if (typed.length > 0) {
    return { machine: session.machine, paths: typed, target, unseen: [] };
  }
  if (!source)
    throw new InputError('PATH', 'missing; name one, or give --recording FILE or --pid N');
  const spec = specOf(given);
  const { machine, objects, unseen } = session.process(spec);
  const paths = distinct(objects.map(({ path }) => path));
  return { machine, paths, target: spec.target, unseen: [...unseen] };
}
