// Python extension modules: which files they are, what Python calls them, and which Python loads them.
import { basename, dirname, relative } from 'node:path';
import { perObject } from '../../base/collections.ts';
import { UnseenError, attempt } from '../../base/errors.ts';
import { EXTENSION_SUFFIX } from '../../facts/library-names.ts';
import type { ElfFile } from '../../formats/elf/elf-file.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Member } from '../../model/install.ts';
import { exportsName } from '../objects.ts';
import { loadedModule } from './easybuild.ts';
import { foldersAbove, isFile, type FactReader } from './folders.ts';
import { prefixOf, spackDependencies } from './prefixes.ts';

const MODULE_FOLDER = /^(site-packages|dist-packages|lib-dynload)$/;

export const stemOf = (path: string) => basename(path).replace(/\..*/, '');

/** Only extensions have such a suffix, so it tells the kind of a damaged file too. */
export const hasExtensionTag = (path: string) => EXTENSION_SUFFIX.test(path);

export function isExtension(path: string, elf: ElfFile): boolean {
  if (hasExtensionTag(path)) return true;
  const isImportable = basename(path) === `${stemOf(path)}.so`;
  return isImportable && exportsName(elf.dynamicSymbols, hashedName(`PyInit_${stemOf(path)}`));
}

/** site-packages, Debian's dist-packages, or the standard library's lib-dynload. */
export const isSiteFolder = (folder: string) => MODULE_FOLDER.test(basename(folder));

export const isStandardFolder = (folder: string) => basename(folder) === 'lib-dynload';

const unpackedSitesOn = perObject<Machine, Set<string>>(() => new Set());

/**
 * An unpacked wheel, or the folder of `pip install --target`, is a site folder under any name. Only a
 * walk of an install finds those: listing every folder above a file would be slow on a cluster.
 */
export function noteUnpackedSite(machine: Machine, folder: string): void {
  unpackedSitesOn(machine).add(folder);
}

export function siteFolderOf(machine: Machine, path: string): string | null {
  const above = foldersAbove(machine, path);
  const unpacked = unpackedSitesOn(machine);
  return above.find(isSiteFolder) ?? above.findLast((folder) => unpacked.has(folder)) ?? null;
}

export interface PythonModule {
  /** `numpy._core._multiarray_umath` */
  name: string;
  /** The folder on `sys.path` that it is imported from. */
  site: string;
  /** The compiled file, as it was found. */
  file: string;
  /** The first part of its name: `numpy`, or a namespace such as `cuda`. */
  top: string;
  /** False for `MPI.mpich.cpython-312….so`, which only its package's own code can import. */
  isFoundByName: boolean;
}

/** A compiled `__init__` is its package. */
const withoutInit = (name: string) => name.replace(/\.__init__$/, '');

function moduleOf(machine: Machine, path: string): PythonModule {
  const isPackage = (folder: string) => isFile(machine, `${folder}/__init__.py`);
  const site =
    siteFolderOf(machine, path) ?? dirname(foldersAbove(machine, path).findLast(isPackage) ?? path);
  const parts = [...relative(site, dirname(path)).split('/').filter(Boolean), stemOf(path)];
  const isFoundByName = basename(path).replace(EXTENSION_SUFFIX, '.so') === `${stemOf(path)}.so`;
  return {
    name: withoutInit(parts.join('.')),
    site,
    file: path,
    top: parts[0] ?? '',
    isFoundByName,
  };
}

export function moduleOfMember(machine: Machine, { foundAt, importedAs }: Member): PythonModule {
  if (!importedAs) return moduleOf(machine, foundAt);
  const { name, site } = importedAs;
  return {
    name: withoutInit(name),
    site,
    file: foundAt,
    top: name.replace(/\..*/, ''),
    isFoundByName: true,
  };
}

/** The path that tells a file's environment: for an editable install's, its place in site-packages. */
export function installedPath({ foundAt, importedAs }: Member): string {
  return importedAs ? `${importedAs.site}/${basename(foundAt)}` : foundAt;
}

/** "3.12", or "3.13t" without the GIL: by the file's own tag, else by its `lib/python3.12`. */
export function pythonVersionOf(path: string): string | null {
  const [, major, minor] =
    /\.(?:cpython-|pypy)(\d)(\d+t?)[^/]*$/.exec(path) ??
    /.*\/lib(?:64)?\/(?:python|pypy)(\d)\.(\d+t?)\//.exec(path) ??
    [];
  return major ? `${major}.${minor}` : null;
}

/** Spack and EasyBuild install each Python package into a prefix of its own, apart from Python's. */
function dependencyPrefixes(reader: FactReader, path: string): string[] {
  const { machine } = reader;
  const prefix = prefixOf(machine, path);
  if (prefix?.kind === 'spack') return spackDependencies(reader, prefix);
  return prefix?.kind === 'easybuild' ? loadedModule(machine, prefix.folder).prefixes : [];
}

function runPathPrefixes(machine: Machine, path: string): string[] {
  const dynamic = attempt(() => machine.open(machine.locate(path).path).elf.dynamic);
  const entries = dynamic instanceof Error ? '' : (dynamic?.runpath ?? dynamic?.rpath ?? '');
  return entries
    .split(':')
    .filter((entry) => entry.startsWith('/'))
    .map((entry) => machine.root + dirname(entry));
}

function isProgram(reader: FactReader, path: string): boolean {
  const file = reader.take(reader.machine.see(path, 'file'));
  const kind = file && attempt(() => reader.machine.open(file).elf.kind);
  if (kind instanceof UnseenError) reader.unseen.push(kind.unseen);
  return kind === 'program';
}

export interface Interpreter {
  /** The real path. */
  path: string;
  /** False for this machine's Python of the same version, which stands in for one not found. */
  isOwn: boolean;
}

/** The Python that would import the extension at `path`; null if none of its version is known. */
export function interpreterOf(reader: FactReader, path: string): Interpreter | null {
  const { machine } = reader;
  const version = pythonVersionOf(path);
  const name = `${/pypy[^/]*$/.test(path) ? 'pypy' : 'python'}${version ?? '3'}`;
  const inBin = (prefix: string) => `${prefix}/bin/${name}`;
  const prefix = prefixOf(machine, path);
  const isOfVenv = prefix?.kind === 'venv' && pythonVersionOf(`${dirname(path)}/`) === version;
  const own = [
    ...foldersAbove(machine, path).map(inBin),
    ...(isOfVenv ? [`${prefix.folder}/bin/python`] : []),
    ...dependencyPrefixes(reader, path).map(inBin),
    ...runPathPrefixes(machine, path).map(inBin),
  ].find((candidate) => isProgram(reader, candidate));
  if (own) return { path: machine.locate(own).path, isOwn: true };
  const system = inBin(`${machine.root}/usr`);
  if (!version || !isProgram(reader, system)) return null;
  return { path: machine.locate(system).path, isOwn: false };
}
