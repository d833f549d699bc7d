import fs from 'node:fs';
import { Session } from '../app/session.ts';
import { lazy } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { defaultIndexPath } from '../index/store/location.ts';
import { liveMachine, type Machine } from '../machine/machine.ts';
import { EMPTY_CATALOG, catalogOn, type Catalog } from '../model/catalog.ts';
import {
  AS_LINKED,
  type Environment,
  type ProcessSpec,
  type RunSource,
  type Target,
} from '../model/environment.ts';
import {
  givenEnvironment,
  givenTarget,
  remarkOnIgnoredVariables,
  type ProcessOptions,
} from './options.ts';

/** A session, with the environment and the GPU that a command's options describe. */
export interface CommandSession {
  session: Session;
  environment: Environment;
  target: Target;
  /** The run that stands for PROGRAM, if the options name one. */
  source?: RunSource;
}

/** Without `--db`, the default index is used if there is one, and is never made. */
async function indexedCatalog(machine: Machine, db: string | undefined): Promise<Catalog> {
  const path = db ?? defaultIndexPath();
  if (!fs.existsSync(path)) {
    if (db !== undefined) throw new InputError(db, 'no index here; run `linkscope scan` first');
    return EMPTY_CATALOG;
  }
  const { openIndex } = await import('../index/store/index.ts');
  const index = lazy(() => openIndex(path));
  if (db !== undefined) index();
  return catalogOn(machine, () => index().catalog(null));
}

async function snapshotSession(path: string, options: ProcessOptions): Promise<CommandSession> {
  const { openSnapshot } = await import('../snapshot/open.ts');
  const { machine, environment, target, index } = openSnapshot(path);
  return {
    session: new Session(
      machine,
      catalogOn(machine, () => index.catalog(null)),
    ),
    environment: { ...environment, ...givenEnvironment(options) },
    target: await givenTarget(options, target),
  };
}

/** A command that prints no findings passes `withIndex: false`, and is spared loading SQLite. */
export async function openSession(
  options: ProcessOptions,
  { withIndex = true } = {},
): Promise<CommandSession> {
  if (options.snapshot !== undefined) return snapshotSession(options.snapshot, options);
  remarkOnIgnoredVariables(options);
  const machine = liveMachine(options.sysroot);
  const environment = { ...AS_LINKED, ...givenEnvironment(options) };
  const target = await givenTarget(options);
  const catalog = withIndex ? await indexedCatalog(machine, options.db) : EMPTY_CATALOG;
  return { session: new Session(machine, catalog), environment, target };
}

/** A file or folder that the user typed. A bare name that is not here is looked up on PATH. */
export function requireTyped(machine: Machine, typed: string) {
  if (typed.includes('/') || ['file', 'directory'].includes(machine.locateTyped(typed).kind)) {
    return machine.require(typed);
  }
  const onPath = (process.env.PATH ?? '')
    .split(':')
    .filter((folder) => folder.startsWith('/'))
    .map((folder) => `${machine.root}${folder}/${typed}`)
    .find((path) => machine.locate(path).kind === 'file');
  return machine.require(onPath ?? typed);
}

/** What a command is to load. PROGRAM may be left out where the options name a run. */
export function specOf(given: CommandSession, program?: string): ProcessSpec {
  const { session, environment, target } = given;
  if (program === undefined) {
    throw new InputError('PROGRAM', 'missing; name one, or give --recording FILE or --pid N');
  }
  return { program: requireTyped(session.machine, program).path, environment, target };
}
