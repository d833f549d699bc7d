// Where one Python looks for modules, and which file it takes for a name.
import { basename, dirname, resolve } from 'node:path';
import { cached, groupBy, perObject } from '../../base/collections.ts';
import { FactReader, isAbsent, isFile, isFolder } from '../install/folders.ts';
import { importPathsOf, type ImportPath } from '../install/import-paths.ts';
import { pythonVersionOf } from '../install/python.ts';
import { recordsAround, type Records } from '../install/records.ts';
import { basePrefixOf, sitesOfBase, sitesOfPrefix } from '../install/venvs.ts';

export interface PythonSetting {
  /** As it was started, which tells a venv; and its real path. */
  path: string;
  real: string;
  /** The script's folder and PYTHONPATH. */
  first: string[];
  /** Null under `-s` or PYTHONNOUSERSITE. */
  userBase: string | null;
}

export interface FoundModule {
  /** Its source or its extension; null for a namespace package. */
  file: string | null;
  /** Where its submodules are. */
  folders: string[];
  /** A record lists it, and it is gone. */
  isLost?: true;
}

const librariesByFolder = perObject(({ packages }: Records) =>
  groupBy(
    packages.flatMap(({ libraries }) => libraries),
    dirname,
  ),
);

export class PythonPath {
  readonly reader: FactReader;
  /** Such as "3.12"; null if its standard library was not found. */
  readonly version: string | null;
  readonly roots: ImportPath[];
  readonly #listings = new Map<string, string[]>();
  readonly #recorded = new Map<string, string[]>();
  readonly #found = new Map<string, FoundModule | null>();

  constructor(reader: FactReader, { path, real, first, userBase }: PythonSetting) {
    const { machine } = reader;
    this.reader = reader;
    const prefix = resolve(path, '../..');
    const isVenv = isFile(machine, `${prefix}/pyvenv.cfg`);
    const base =
      (isVenv && real.startsWith(`${prefix}/`) && basePrefixOf(reader, prefix)) ||
      resolve(real, '../..');
    const named = /^python\d\.\d+t?$/.test(basename(real)) ? [basename(real)] : [];
    const names = [
      ...named,
      ...sitesOfPrefix(machine, prefix).map((site) => basename(dirname(site))),
    ];
    const standard = names
      .flatMap((name) => [`${base}/lib64/${name}`, `${base}/lib/${name}`])
      .find((folder) => isFile(machine, `${folder}/os.py`));
    this.version = standard ? pythonVersionOf(`${standard}/`) : null;
    const name = basename(standard ?? '');
    const user = userBase ? [`${userBase}/lib/${name}/site-packages`] : [];
    const sites = isVenv
      ? sitesOfPrefix(machine, prefix)
      : [...user, ...sitesOfBase(reader, base, name)];
    const added = sites
      .filter((site) => isFolder(machine, site))
      .flatMap((site) => {
        const { paths, unseen } = importPathsOf(machine, site);
        reader.unseen.push(...unseen);
        return [{ name: '', path: site }, ...paths];
      });
    const own = [...first, ...(standard ? [standard, `${standard}/lib-dynload`] : [])];
    this.roots = [...own.map((folder) => ({ name: '', path: folder })), ...added];
  }

  find(name: string): FoundModule | null {
    return cached(this.#found, name, () => {
      const at = name.lastIndexOf('.');
      const plain = this.roots.filter((root) => root.name === '').map(({ path }) => path);
      const folders = at < 0 ? plain : (this.find(name.slice(0, at))?.folders ?? []);
      const stem = name.slice(at + 1);
      return this.#findIn(folders, stem) ?? this.#mapped(name) ?? this.#lostIn(folders, stem);
    });
  }

  /** An editable install names each module's file or folder. */
  #mapped(name: string): FoundModule | null {
    const path = this.roots.find((root) => root.name === name)?.path;
    if (path === undefined) return null;
    if (!isFile(this.reader.machine, path)) return this.#findIn([dirname(path)], basename(path));
    return { file: path, folders: basename(path) === '__init__.py' ? [dirname(path)] : [] };
  }

  /** `from . import x` may name a variable, so only a record shows that an extension is gone. */
  #lostIn(folders: string[], stem: string): FoundModule | null {
    const { machine } = this.reader;
    for (const folder of folders) {
      const names = cached(this.#recorded, folder, () => {
        const records = recordsAround(machine, `${folder}/${stem}`);
        return (librariesByFolder(records).get(folder) ?? []).map((path) => basename(path));
      });
      const file = this.#fileIn(folder, stem, names);
      if (file && isAbsent(machine, file)) return { file, folders: [], isLost: true };
    }
    return null;
  }

  #namesIn(folder: string): string[] {
    return cached(this.#listings, folder, () => this.reader.names(folder));
  }

  /** An extension goes before a source file of the same name. */
  #fileIn(folder: string, stem: string, names = this.#namesIn(folder)): string | undefined {
    const tag = `${stem}.cpython-${this.version?.replace('.', '')}-`;
    const file =
      names.find((name) => name.startsWith(tag) && name.endsWith('.so')) ??
      ['abi3.so', 'so', 'py', 'pyc']
        .map((suffix) => `${stem}.${suffix}`)
        .find((name) => names.includes(name));
    return file && `${folder}/${file}`;
  }

  #findIn(folders: string[], stem: string): FoundModule | null {
    const portions: string[] = [];
    for (const folder of folders) {
      const inner = `${folder}/${stem}`;
      const isThere = this.#namesIn(folder).includes(stem) && isFolder(this.reader.machine, inner);
      const init = isThere && this.#fileIn(inner, '__init__');
      if (init) return { file: init, folders: [inner] };
      const file = this.#fileIn(folder, stem);
      if (file) return { file, folders: [] };
      if (isThere) portions.push(inner);
    }
    return portions.length > 0 ? { file: null, folders: portions } : null;
  }
}
