// Where to look for the cause of a message. A program alone does not show what it opens with dlopen,
// and a whole install takes long, so the libraries and packages that the text blames are tried too.
import { checkTarget } from '../../analysis/device/launch/target.ts';
import {
  pipRecords,
  recordsAround,
  type InstalledPackage,
} from '../../analysis/install/records.ts';
import { sitesOfPrefix } from '../../analysis/install/venvs.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { isWithin } from '../../machine/machine.ts';
import {
  AS_LINKED,
  asRequired,
  type Dlopen,
  type ProcessSpec,
  type Target,
} from '../../model/environment.ts';
import type { Recognised } from '../../rules/explain/recognise.ts';
import { ruleOf } from '../../rules/registry.ts';
import { holdsLinks } from '../../sources/link/builds/is-build.ts';
import { linkCommandsAt } from '../../sources/link/builds/read-build.ts';
import type { CheckSubject } from '../answers.ts';
import { Session } from '../session.ts';

const MOST_BLAMED = 3;
const MOST_OPENED = 16;

/** The files that a message is said to come from. */
export type ExplainedSubject = Exclude<CheckSubject, { kind: 'links' }>;

export interface Searcher {
  session: Session;
  /** Whether a path that only the text names may be read. */
  mayRead(path: string): boolean;
  /** The GPU and driver that the user named. The text's own come next, and this machine's last. */
  namedTarget?: Target;
}

export interface Place {
  session: Session;
  subject: CheckSubject;
  /** Whether it is what the user gave, and not only something that the text names. */
  isOwn: boolean;
}

export function settingOf(scene: ExplainedSubject): Pick<ProcessSpec, 'environment' | 'target'> {
  if (scene.kind === 'job') return { environment: AS_LINKED, target: scene.target };
  return scene.kind === 'process' ? scene.spec : scene;
}

export const sidesOf = ({ matches }: Recognised) =>
  matches.flatMap((match) => (match.rule ? ruleOf(match).side : []));

export function targetFor(
  { namedTarget }: Searcher,
  scene: ExplainedSubject,
  text: Recognised,
): Target {
  const { target } = settingOf(scene);
  const isRun = scene.kind === 'process' && scene.spec.source !== undefined;
  const named = (isRun ? null : namedTarget) ?? target;
  if (text.target.gpu === null && text.target.driver === null) return target;
  const told = { gpu: named.gpu ?? text.target.gpu, driver: named.driver ?? text.target.driver };
  return attempt(() => checkTarget(told)) instanceof InputError ? target : told;
}

function blamedPaths({ session: { machine }, mayRead }: Searcher, text: Recognised) {
  return text.blamed
    .map((path) => machine.locateTyped(path))
    .filter(({ kind, path }) => ['file', 'directory'].includes(kind) && mayRead(path))
    .slice(0, MOST_BLAMED);
}

/** The packages of the environments that were given, or that the text blames a file of. */
export function packagesOf(
  searcher: Searcher,
  scene: ExplainedSubject,
  text: Recognised,
): InstalledPackage[] {
  const { machine } = searcher.session;
  const given = scene.kind === 'install' ? scene.paths : [];
  const paths = [...given, ...blamedPaths(searcher, text).map(({ path }) => path)];
  const records = paths.flatMap((path) => [
    recordsAround(machine, `${path}/any`),
    ...sitesOfPrefix(machine, path).map((site) => pipRecords(machine, site)),
  ]);
  return distinct(records.flatMap(({ packages }) => packages));
}

const opening = (spec: ProcessSpec, dlopen: Dlopen[]): CheckSubject => ({
  kind: 'process',
  spec: { ...spec, environment: { ...spec.environment, dlopen } },
});

const callFor = (name: string): Dlopen => ({ name, global: false, deepbind: false });

/** The program making the dlopens that the text says have failed, among the packages of its environment. */
function withToldDlopens(
  searcher: Searcher,
  scene: ExplainedSubject,
  text: Recognised,
  spec: ProcessSpec,
): Place[] {
  const names = text.sightings
    .filter(({ message }) => message.isOfDlopen)
    .flatMap(({ mentions }) => mentions.flatMap(({ library }) => library ?? []))
    .filter((name) => !name.includes('/'));
  if (names.length === 0) return [];
  const calls = distinct(names)
    .slice(0, MOST_OPENED)
    .map((name) => ({ ...callFor(name), optional: true }));
  const { machine, catalog } = searcher.session;
  const session = new Session(machine, catalog, (source) => searcher.session.run(source));
  session.packages = packagesOf(searcher, scene, text);
  return [
    { session, subject: opening(spec, [...spec.environment.dlopen, ...calls]), isOwn: false },
  ];
}

/** In the order in which they are tried. One of them is the user's own. */
export function placesFor(searcher: Searcher, scene: ExplainedSubject, text: Recognised): Place[] {
  const { session } = searcher;
  const { machine } = session;
  const own = (subject: CheckSubject): Place => ({ session, subject, isOwn: true });
  const other = (subject: CheckSubject): Place => ({ session, subject, isOwn: false });
  const blamed = blamedPaths(searcher, text);
  const { environment } = settingOf(scene);
  const target = targetFor(searcher, scene, text);
  const install = (paths: string[]): CheckSubject => ({
    kind: 'install',
    paths,
    environment,
    target,
  });

  if (scene.kind === 'job') return [own({ ...scene, target })];
  if (scene.kind === 'install') {
    const builds = scene.paths.filter((path) => holdsLinks(machine, path));
    const areFiles = builds.some((path) => machine.locate(path).kind === 'file');
    if (builds.length > 0 && (sidesOf(text).includes('link') || areFiles)) {
      const commands = builds.flatMap((path) => linkCommandsAt(machine, path));
      return [own({ kind: 'links', commands, environment })];
    }
    const inside = blamed.filter(({ path }) =>
      scene.paths.some((root) => root !== path && isWithin(root, path)),
    );
    const pythons = scene.paths
      .map((path) => machine.locate(`${path}/bin/python`))
      .filter(({ kind }) => kind === 'file');
    return [
      ...inside.map(({ path }) => other(install([path]))),
      own(install(scene.paths)),
      ...pythons.flatMap(({ path: program }) =>
        withToldDlopens(searcher, scene, text, { program, environment, target }),
      ),
    ];
  }
  const spec = { ...scene.spec, target };
  if (spec.source) {
    // A run lists all of its dlopens, but the message may come from one whose failure it survived.
    const hasSurvived = environment.dlopen.some(({ optional }) => optional);
    const required = opening(spec, environment.dlopen.map(asRequired));
    return [own({ kind: 'process', spec }), ...(hasSurvived ? [other(required)] : [])];
  }
  const beyond = blamed.map(({ kind, path }) =>
    kind === 'directory' ? install([path]) : opening(spec, [...environment.dlopen, callFor(path)]),
  );
  return [
    own({ kind: 'process', spec }),
    ...beyond.map(other),
    ...withToldDlopens(searcher, scene, text, spec),
  ];
}
