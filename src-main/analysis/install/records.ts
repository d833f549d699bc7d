// The packages that conda and pip installed: the libraries and programs of each, and the packages
// that it depends on. They tell a library that was lost from one that is optional.
import { basename, dirname, join } from 'node:path';
import { cached, perObject } from '../../base/collections.ts';
import { shellWord } from '../../base/text.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { isSystemPath } from '../../facts/folders.ts';
import type { Machine } from '../../machine/machine.ts';
import { FactReader, readFacts } from './folders.ts';
import { prefixOf } from './prefixes.ts';
import { siteFolderOf } from './python.ts';
import {
  CONDA_RECORD,
  PIP_DEPENDS,
  PIP_INSTALLER,
  PIP_RECORD,
  normalisedName,
} from './record-files.ts';
import { inheritedSites, sitesOfPrefix } from './venvs.ts';

export interface InstalledPackage {
  installer: 'conda' | 'pip';
  /** Normalised, so that it compares with `depends`. */
  name: string;
  version: string;
  /** The prefix or the site-packages folder that it was installed into. */
  home: string;
  /** The file that says so. */
  record: string;
  /** The shared objects that it installed, symlinks among them. */
  libraries: string[];
  /** What it installed into bin, sbin and libexec. */
  programs: string[];
  /** The outermost Python packages and modules that it installed. */
  imports: string[];
  /** For a wheel: the .pth files that it installed, less those that were empty even then. */
  pathFiles?: string[];
  /** The packages that it cannot do without. */
  depends: string[];
  /** For a conda package: the name of the .dist-info folder that it holds. */
  distribution?: string;
  /** For a compiled package of conda's whose files are gone: the Python distribution that it held. */
  replaced?: string;
}

export interface Records {
  packages: InstalledPackage[];
  /** Records that could not be read. Any of them may list a file that is gone. */
  unseen: Unseen[];
}

/** These move a wheel's files about, and keep its RECORD as it was. */
const REPACKAGERS = ['conda', 'debian', 'rpm', 'spack'];

const RECORDING_TOOLS = ['pip', 'uv', 'poetry', 'pdm'];

const below = (home: string, files: string[] = []) => files.map((file) => join(home, file));

function condaPackage(reader: FactReader, home: string, record: string): InstalledPackage[] {
  const facts = reader.factsOfNamed(record, CONDA_RECORD);
  if (!facts) return [];
  const { name, version, imports, depends, metadata } = facts;
  // When pip replaces a package of conda's, it removes the files and leaves conda's record.
  const isReplaced =
    metadata && reader.machine.locate(join(home, metadata, '..')).kind === 'absent';
  const libraries = isReplaced ? [] : below(home, facts.libraries);
  const programs = isReplaced ? [] : below(home, facts.programs);
  const distribution = metadata ? basename(dirname(metadata)) : undefined;
  const held = isReplaced && facts.libraries.length > 0 && distribution;
  const replaced = held ? normalisedName(held.replace(/-.*/, '')) : undefined;
  return [
    {
      installer: 'conda',
      name,
      version,
      home,
      record,
      libraries,
      programs,
      imports,
      depends,
      distribution,
      replaced,
    },
  ];
}

/**
 * pip and its like always write a RECORD. Linux distributions and some conda recipes leave it out,
 * often with no INSTALLER file either, so that pip will not uninstall their files.
 */
function needsRecord(machine: Machine, folder: string, tool: string | undefined): boolean {
  const prefix = prefixOf(machine, folder);
  if (!tool) return prefix?.kind === 'venv';
  if (!RECORDING_TOOLS.includes(tool.toLowerCase())) return false;
  if (prefix?.kind !== 'conda') return !isSystemPath(machine.spelledInside(folder));
  const { packages } = condaRecords(machine, prefix.folder);
  return packages.every(({ distribution }) => distribution !== basename(folder));
}

function lostRecord(record: string, name: string, version: string): Unseen {
  const reason = `it is gone, so whether ${name} has lost other files is not known`;
  // pip refuses --force-reinstall without a RECORD.
  const command = `pip install --ignore-installed --no-deps ${shellWord(`${name}==${version}`)}`;
  return unseenAt('unreadable', record, reason, `Run \`${command}\` in its environment.`);
}

function pipPackage(reader: FactReader, home: string, folder: string): InstalledPackage {
  const { machine } = reader;
  const [name = '', version = ''] = basename(folder, '.dist-info').split('-');
  const record = `${folder}/RECORD`;
  const tool = reader.facts(`${folder}/INSTALLER`, PIP_INSTALLER);
  const sight = REPACKAGERS.includes(tool ?? '') ? null : readFacts(machine, record, PIP_RECORD);
  if (sight?.state === 'absent' && needsRecord(machine, folder, tool))
    reader.unseen.push(lostRecord(record, name, version));
  const files = sight ? reader.take(sight) : undefined;
  const libraries = below(home, files?.libraries);
  const depends = libraries.length > 0 ? reader.facts(`${folder}/METADATA`, PIP_DEPENDS) : [];
  // `pip install --target` moves scripts after it has recorded them as ../../bin/NAME.
  const programs = files?.programs.filter((file) => !file.startsWith('../../bin/'));
  return {
    installer: 'pip',
    name: normalisedName(name),
    version,
    home,
    record,
    libraries,
    programs: below(home, programs),
    imports: files?.imports ?? [],
    pathFiles: below(home, files?.pathFiles),
    depends: depends ?? [],
  };
}

const recordsOn = perObject<Machine, Map<string, Records>>(() => new Map());

function recordsIn(
  machine: Machine,
  folder: string,
  read: (reader: FactReader, name: string) => InstalledPackage | InstalledPackage[],
): Records {
  return cached(recordsOn(machine), folder, () => {
    const reader = new FactReader(machine);
    const packages = reader.names(folder).flatMap((name) => read(reader, name));
    return { packages, unseen: reader.unseen };
  });
}

export function condaRecords(machine: Machine, prefix: string): Records {
  const folder = `${prefix}/conda-meta`;
  return recordsIn(machine, folder, (reader, name) =>
    /^[^.].*\.json$/.test(name) ? condaPackage(reader, prefix, `${folder}/${name}`) : [],
  );
}

export function pipRecords(machine: Machine, site: string): Records {
  // An interrupted upgrade leaves `~umpy-1.26.4.dist-info`, and macOS `._numpy-…`. pip ignores both.
  return recordsIn(machine, site, (reader, name) =>
    /^[^~.-].*\.dist-info$/.test(name) ? pipPackage(reader, site, `${site}/${name}`) : [],
  );
}

const environmentsOn = perObject<Machine, Map<string, Records>>(() => new Map());

/** The records of the environment that a file lies in. A wheel may install outside site-packages. */
export function recordsAround(machine: Machine, path: string): Records {
  const prefix = prefixOf(machine, path);
  const site = siteFolderOf(machine, path);
  return cached(environmentsOn(machine), `${prefix?.folder}:${site}`, () => {
    const inherited = site ? inheritedSites(machine, site) : { sites: [], unseen: [] };
    const ofPrefix = prefix ? sitesOfPrefix(machine, prefix.folder) : [];
    const sites = site ? [site, ...inherited.sites] : ofPrefix;
    const all = [
      ...(prefix?.kind === 'conda' ? [condaRecords(machine, prefix.folder)] : []),
      ...sites.map((each) => pipRecords(machine, each)),
    ];
    return {
      packages: all.flatMap(({ packages }) => packages),
      unseen: [inherited, ...all].flatMap(({ unseen }) => unseen),
    };
  });
}

const filesOf = perObject(
  ({ libraries, programs }: InstalledPackage) => new Set([...libraries, ...programs]),
);

export const isListed = (owner: InstalledPackage, path: string) => filesOf(owner).has(path);

const listerOf = (machine: Machine, path: string) =>
  recordsAround(machine, path).packages.find((each) => isListed(each, path));

const linksOn = perObject<Machine, Map<string, string>>(() => new Map());

/** uv and conda can install a file as a symlink into their cache. Only a walk of the install shows that. */
export function noteLinkedFile(machine: Machine, real: string, link: string): void {
  linksOn(machine).set(real, link);
}

/** The path by which a record would list a file: its own, or that of the symlink that installed it. */
export function recordedPath(machine: Machine, path: string): string {
  const link = linksOn(machine).get(path);
  return link && !listerOf(machine, path) && listerOf(machine, link) ? link : path;
}

/** The package whose record lists a shared object or a program. */
export function ownerOf(machine: Machine, path: string): InstalledPackage | undefined {
  return listerOf(machine, recordedPath(machine, path));
}
