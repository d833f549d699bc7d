// The ways in which a venv breaks as a whole, so that none of its packages can be imported.
import { basename, dirname } from 'node:path';
import * as v from 'valibot';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import type { Probe } from '../../formats/binary.ts';
import { predates, type Machine } from '../../machine/machine.ts';
import { AS_LINKED } from '../../model/environment.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import { pythonHolderOf } from '../origin.ts';
import { stringsHolding } from '../toolchains/section-strings.ts';
import { foldersAbove, isAbsent, isFile, ownEntry, type FactReader } from './folders.ts';
import { pythonVersionOf } from './python.ts';
import { homeOf, linkTarget, sitesOfPrefix } from './venvs.ts';

export interface LostPython {
  /** The interpreter, the standard library that it starts with, pyvenv.cfg or site-packages. */
  lost: 'program' | 'standard-library' | 'config' | 'packages';
  /** The venv. */
  prefix: string;
  /** Its `bin/python`, or the folder or symlink that held its packages. */
  link: string;
  /** What is not there. */
  target: string;
  /** Such as "3.12". */
  version: string;
}

/** The absolute paths among a CPython's constants. One is the prefix that it was configured with. */
const BUILT_IN_PATHS: Probe<string[] | null> = {
  id: 'python-built-in-paths',
  schema: v.nullable(v.array(v.string())),
  run({ elf }) {
    const constants = elf.section('.rodata');
    if (!constants || stringsHolding(elf, constants, ['PYTHONHOME']).length === 0) return null;
    const paths = stringsHolding(elf, constants, ['/']);
    return distinct(paths.filter((text) => /^\/\.?\w/.test(text)));
  },
};

const isLink = (machine: Machine, path: string) => ownEntry(machine, path).kind === 'link';

function lostProgram(machine: Machine, prefix: string, versions: string[]) {
  const [version] = versions;
  const link = `${prefix}/bin/python`;
  const names = [link, `${link}3`, `${link}${version}`];
  const isGone = (path: string) => isAbsent(machine, path);
  const dangling = names.find((path) => isGone(path) && linkTarget(machine, path) !== path);
  if (dangling) return { link: dangling, target: linkTarget(machine, dangling) };
  if (names.every(isGone)) return { link, target: link };
  // After an upgrade of the system, /usr/bin/python3 is a Python that sees none of the packages.
  const found = machine.locate(link).path;
  const now = /\/python(\d\.\d+)t?$/.exec(found)?.[1];
  const isReplaced = now !== undefined && !versions.some((each) => each.replace('t', '') === now);
  return isReplaced ? { link, target: `${dirname(found)}/python${version}` } : null;
}

/** The files by which Python knows the prefix of its standard library. */
function landmarksIn(prefix: string, version: string): string[] {
  const zip = `python${version.replace('.', '')}.zip`;
  return ['lib', 'lib64'].flatMap((lib) =>
    [`python${version}/os.py`, `python${version}/os.pyc`, zip].map(
      (file) => `${prefix}/${lib}/${file}`,
    ),
  );
}

/** Where Python looks if it finds no standard library at `home`. Null if it is no CPython, or does not get that far. */
function fallbackPrefixes(reader: FactReader, python: string): string[] | null {
  const { machine } = reader;
  const process = attempt(() => loadProcess(machine, python, AS_LINKED));
  if (process instanceof InputError || process.missing.length > 0) return null;
  const holder = pythonHolderOf(process.program);
  const builtIn = holder && reader.facts(holder.path, BUILT_IN_PATHS);
  if (!builtIn) return null;
  return [
    ...[process.program, holder].flatMap(({ path }) => foldersAbove(machine, path)),
    ...builtIn.map((path) => machine.root + path),
  ];
}

/**
 * `--copies` copies the interpreter alone. It looks for its standard library above the `home` of
 * pyvenv.cfg, and then where it was configured to be installed. Gives the folder that is gone.
 */
function lostStandardLibrary(reader: FactReader, prefix: string, version: string): string | null {
  const { machine } = reader;
  const home = predates(machine, 'venv-base') ? undefined : homeOf(reader, prefix);
  const python = `${prefix}/bin/python`;
  if (!home || !isFile(machine, python)) return null;
  const hasLibrary = (folder: string) =>
    landmarksIn(folder, version).some((landmark) => isFile(machine, landmark));
  const aroundHome = [...foldersAbove(machine, home), home];
  if (aroundHome.some(hasLibrary)) return null;
  const fallbacks = fallbackPrefixes(reader, machine.locate(python).path);
  if (!fallbacks || fallbacks.some(hasLibrary)) return null;
  const hidden = [...aroundHome, ...fallbacks]
    .flatMap((folder) => landmarksIn(folder, version))
    .map((landmark) => machine.see(landmark, 'file'))
    .find(({ state }) => state === 'unseen');
  if (!hidden) return `${dirname(home)}/lib/python${version}`;
  reader.take(hidden);
  return null;
}

/** Every venv has a site-packages. On a scratch file system it gets purged, or is not mounted here. */
function lostPackages(machine: Machine, prefix: string): LostPython | null {
  const programs = machine.readFolder(`${prefix}/bin`);
  // With `--copies`, bin/python is no link to a name that has the version.
  const version = [
    machine.locate(`${prefix}/bin/python`).path,
    ...(programs.state === 'present' ? programs.value : []),
  ]
    .map((path) => /^python(\d\.\d+t?)$/.exec(basename(path))?.[1])
    .find(Boolean);
  if (!version) return null;
  const folder = `${prefix}/lib/python${version}`;
  const link = [dirname(folder), folder, `${folder}/site-packages`].find((path) =>
    isAbsent(machine, path),
  );
  if (!link) return null;
  return { lost: 'packages', prefix, link, target: linkTarget(machine, link), version };
}

/** Null if the venv's Python is there, or cannot be seen. */
export function lostPythonOf(reader: FactReader, prefix: string): LostPython | null {
  const { machine } = reader;
  const versions = sitesOfPrefix(machine, prefix).flatMap((site) => pythonVersionOf(site) ?? []);
  const [version] = versions;
  if (!version) return lostPackages(machine, prefix);
  const program = lostProgram(machine, prefix, versions);
  if (program) return { lost: 'program', prefix, version, ...program };
  // A venv that was upgraded in place keeps the folder of its earlier version.
  const targets = versions.map((each) => lostStandardLibrary(reader, prefix, each));
  const [target] = targets;
  if (!target || targets.includes(null)) return null;
  return { lost: 'standard-library', prefix, link: `${prefix}/bin/python`, target, version };
}

/** A site folder beside a venv's `activate` and Python, with no pyvenv.cfg to make Python use it. */
export function lostConfigOf(machine: Machine, site: string): LostPython | null {
  const version = pythonVersionOf(`${site}/`);
  const prefix = dirname(dirname(dirname(site)));
  if (!version || basename(dirname(site)) !== `python${version}`) return null;
  const [link, target] = [`${prefix}/bin/python`, `${prefix}/pyvenv.cfg`];
  // Python also takes the file from bin. An old virtualenv has none, and links to os.py instead.
  const isLost =
    isAbsent(machine, target) &&
    isFile(machine, `${prefix}/bin/activate`) &&
    isFile(machine, link) &&
    isAbsent(machine, `${prefix}/bin/pyvenv.cfg`) &&
    landmarksIn(prefix, version).every((path) => isAbsent(machine, path) && !isLink(machine, path));
  return isLost ? { lost: 'config', prefix, link, target, version } : null;
}
