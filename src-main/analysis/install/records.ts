// What conda and pip wrote down of the packages that they installed: the libraries of each, and
// the packages that it depends on. They tell a library that was lost from one that is optional.
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { cached, perObject } from '../../base/collections.ts';
import type { Machine } from '../../machine/machine.ts';
import { isFolder, namesInFolder, textOf } from './folders.ts';
import { prefixOf } from './prefixes.ts';
import { siteFolderOf } from './python.ts';

export const SHARED_OBJECT_NAME = /\.so(\.\d[\w.]*)?$/;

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
  /** The packages that it cannot do without. */
  depends: string[];
}

const CondaRecord = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    name: v.string(),
    version: v.optional(v.string(), ''),
    files: v.optional(v.array(v.string()), []),
    depends: v.optional(v.array(v.string()), []),
  }),
);

const normalised = (name: string) => name.toLowerCase().replace(/(?<=[a-z\d])[-_.]+/g, '-');
const nameIn = (requirement: string) => normalised(/^[\w.-]*/.exec(requirement)?.[0] ?? '');

function condaPackage(machine: Machine, home: string, record: string): InstalledPackage[] {
  const { success, output } = v.safeParse(CondaRecord, textOf(machine, record));
  if (!success) return [];
  const { name, version, files, depends } = output;
  // When pip replaces a package of conda's, it removes the files and leaves conda's record.
  const metadata = files.find((file) => /site-packages\/[^/]+\.dist-info\/METADATA$/.test(file));
  const isReplaced = metadata !== undefined && !isFolder(machine, join(home, metadata, '..'));
  const libraries = isReplaced ? [] : files.filter((file) => SHARED_OBJECT_NAME.test(file));
  return [
    {
      installer: 'conda',
      name: normalised(name),
      version,
      home,
      record,
      libraries: libraries.map((file) => join(home, file)),
      // `__glibc` and its like stand for the machine, and are never installed.
      depends: depends.map(nameIn).filter((each) => !each.startsWith('__')),
    },
  ];
}

function pipPackage(machine: Machine, home: string, folder: string): InstalledPackage[] {
  const [name = '', version = ''] = basename(folder, '.dist-info').split('-');
  const record = `${folder}/RECORD`;
  // conda and Debian move a wheel's files about, and keep its RECORD as it was.
  const installer = textOf(machine, `${folder}/INSTALLER`).trim();
  const isRepackaged = ['conda', 'debian', 'rpm', 'spack'].includes(installer);
  const files = isRepackaged ? [] : textOf(machine, record).split('\n');
  const libraries = files
    .map((line) => line.replace(/,[^,]*,[^,]*$/, '').replace(/^"(.*)"$/, '$1'))
    .filter((file) => SHARED_OBJECT_NAME.test(file));
  const requirements =
    libraries.length > 0
      ? [...textOf(machine, `${folder}/METADATA`).matchAll(/^Requires-Dist: *(.*)/gm)]
      : [];
  return [
    {
      installer: 'pip',
      name: normalised(name),
      version,
      home,
      record,
      libraries: libraries.map((file) => join(home, file)),
      depends: requirements.flatMap(([, text = '']) =>
        /extra *==/.test(text) ? [] : nameIn(text),
      ),
    },
  ];
}

const recordsOn = perObject<Machine, Map<string, InstalledPackage[]>>(() => new Map());

function condaPackages(machine: Machine, prefix: string): InstalledPackage[] {
  const folder = `${prefix}/conda-meta`;
  return cached(recordsOn(machine), folder, () =>
    namesInFolder(machine, folder)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => condaPackage(machine, prefix, `${folder}/${name}`)),
  );
}

function pipPackages(machine: Machine, site: string): InstalledPackage[] {
  return cached(recordsOn(machine), site, () =>
    namesInFolder(machine, site)
      .filter((name) => name.endsWith('.dist-info'))
      .flatMap((name) => pipPackage(machine, site, `${site}/${name}`)),
  );
}

/** The packages of the environment that a file lies in. */
export function packagesAround(machine: Machine, path: string): InstalledPackage[] {
  const prefix = prefixOf(machine, path);
  const site = siteFolderOf(machine, path);
  return [
    ...(prefix?.kind === 'conda' ? condaPackages(machine, prefix.folder) : []),
    ...(site ? pipPackages(machine, site) : []),
  ];
}

export function packageOf(machine: Machine, path: string): InstalledPackage | undefined {
  return packagesAround(machine, path).find(({ libraries }) => libraries.includes(path));
}
