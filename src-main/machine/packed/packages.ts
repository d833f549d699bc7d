// A wheel or a conda package is a folder at its own path, laid out as its installer would. Around
// it is only what every Linux has, so that nothing on the build machine can stand in for a file.
import { basename } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../../base/errors.ts';
import { decodeText } from '../../base/read-text.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { isGccCxxRuntime } from '../../facts/vendor-libraries.ts';
import type { ArchiveEntry } from '../../formats/packed/node.ts';
import { checkCompressedSize, readTar } from '../../formats/packed/tar.ts';
import { readZip, type ZipMember } from '../../formats/packed/zip.ts';
import { readBytes } from '../../formats/source.ts';
import { localCpu } from '../cpu.ts';
import type { FileTree, PackageFile } from '../file-tree.ts';
import { Machine } from '../machine.ts';
import { withMounts } from './mounts.ts';
import { nodeTree } from './node-tree.ts';
import { TreeBuilder, textEntry } from './tree-builder.ts';

const WHEEL_FILE = /^[^/]+\.dist-info\/WHEEL$/;
const WHEEL_NAME = /-([^-]+-[^-]+-[\w.]+)\.whl$/;
const SYSTEM_PLACE = /^\/((usr\/)?lib(32|64)?(\/|$)|usr$|etc$|etc\/ld\.so\.cache$)/;

const CondaIndex = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    name: v.string(),
    version: v.string(),
    subdir: v.optional(v.string(), ''),
    depends: v.optional(v.array(v.string()), []),
  }),
);

interface Unpacked {
  facts: PackageFile;
  entries: ArchiveEntry[];
}

function textOf(file: string, entries: ArchiveEntry[], name: string): string {
  const node = entries.find((entry) => entry.name === name)?.node;
  if (node?.kind !== 'file') throw new InputError(file, `damaged: it lacks ${name}`);
  const source = node.open();
  return decodeText(readBytes(source, 0, source.size, name).buffer);
}

const fieldsIn = (text: string, name: string) =>
  [...text.matchAll(new RegExp(`^${name}: *(.*\\S)`, 'gim'))].map(([, value = '']) => value);

/** `py2.py3-none-any` stands for two tags. */
function expandedTags(compressed: string): string[] {
  const [pythons = [], abis = [], platforms = []] = compressed
    .split('-')
    .map((part) => part.split('.').slice(0, 16));
  return pythons.flatMap((python) =>
    abis.flatMap((abi) => platforms.map((platform) => `${python}-${abi}-${platform}`)),
  );
}

function unpackedWheel(path: string, members: ZipMember[], wheelFile: string): Unpacked {
  const info = wheelFile.replace(/\/WHEEL$/, '');
  const [headers = ''] = textOf(path, members, `${info}/METADATA`).split(/\r?\n\r?\n/, 1);
  // pip goes by the file's name, whatever the wheel says inside.
  const named = WHEEL_NAME.exec(basename(path))?.[1];
  const tags = (named ? [named] : fieldsIn(textOf(path, members, wheelFile), 'Tag')).flatMap(
    expandedTags,
  );
  const minor = /^cp3(\d+)/.exec(tags[0] ?? '')?.[1];
  const site = `lib/python3${minor ? `.${minor}` : ''}/site-packages`;
  const data = info.replace(/dist-info$/, 'data');
  // RECORD lists these by their names in the wheel, so each is a link to where pip would put it.
  const schemes = { purelib: '..', platlib: '..', scripts: '../../../../bin', data: '../../../..' };
  const links = Object.entries(schemes)
    .filter(([scheme]) => members.some(({ name }) => name.startsWith(`${data}/${scheme}/`)))
    .map(([scheme, target]): ArchiveEntry => ({
      name: `${site}/${data}/${scheme}`,
      node: { kind: 'link', target: () => target },
    }));
  const outside = members.find(({ name }) => /^\/|(^|\/)\.\.(\/|$)/.test(name));
  if (outside) throw new InputError(path, `damaged: the name ${outside.name} leads outside it`);
  const files = members.filter(({ node }) => node.kind === 'file');
  const [name = '', version = ''] = ['Name', 'Version'].map((field) => fieldsIn(headers, field)[0]);
  return {
    facts: {
      kind: 'wheel',
      path,
      name,
      version,
      tags,
      requirements: fieldsIn(headers, 'Requires-Dist'),
    },
    entries: [...links, ...files.map(({ name, node }) => ({ name: `${site}/${name}`, node }))],
  };
}

function treeOf(path: string, entries: ArchiveEntry[]): FileTree {
  const builder = new TreeBuilder(path);
  for (const entry of entries) builder.add(entry);
  return nodeTree(builder.root);
}

/** A conda package's symlinks may lead to the files of its dependencies, which are not here. */
function withoutLinksOut(path: string, entries: ArchiveEntry[]): ArchiveEntry[] {
  const alone = new Machine(treeOf(path, entries), '', '/', localCpu);
  return entries.filter(
    ({ name, node }) => node.kind !== 'link' || alone.locate(name).kind !== 'absent',
  );
}

function unpackedConda(path: string, parts: ZipMember[]): Unpacked {
  const archives = parts.map((part) => part.stored());
  checkCompressedSize(path, archives);
  const members = archives.flatMap(readTar);
  const index = v.safeParse(CondaIndex, textOf(path, members, 'info/index.json'));
  if (!index.success) throw new InputError(path, 'damaged: info/index.json is malformed');
  const { name, version, subdir, depends } = index.output;
  // conda does not install info/, which may hold the recipe's test programs.
  const installed = members.filter((member) => !member.name.startsWith('info/'));
  const hasDependencies = depends.some((each) => !each.startsWith('__'));
  const entries = hasDependencies ? withoutLinksOut(path, installed) : installed;
  const files = entries.filter(({ node }) => node.kind !== 'directory').map((entry) => entry.name);
  const record = textEntry(
    'conda-meta/package.json',
    JSON.stringify({ name, version, depends, files }),
  );
  return {
    facts: { kind: 'conda', path, name, version, tags: [subdir], requirements: depends },
    entries: [...entries, record],
  };
}

function unpacked(path: string): Unpacked {
  const members = readZip(path);
  const wheelFile = members.find(({ name }) => WHEEL_FILE.test(name));
  if (wheelFile) return unpackedWheel(path, members, wheelFile.name);
  const parts = members.filter(({ name }) => /^(info|pkg)-[^/]+\.tar\.zst$/.test(name));
  if (parts.length === 2) return unpackedConda(path, parts);
  throw new InputError(
    path,
    'this zip file is no wheel and no conda package; unpack it and name the folder',
  );
}

/** This machine's glibc and C++ runtime, which stand in for those of whoever installs a package. */
function bareSystem(host: FileTree): FileTree {
  function entry(path: string): ReturnType<FileTree['entry']> {
    if (!SYSTEM_PLACE.test(path)) return { kind: 'absent' };
    const found = host.entry(path);
    const name = basename(path);
    const isKept =
      found.kind !== 'file' || isGlibcPart(name) || isGccCxxRuntime(name) || name === 'ld.so.cache';
    return isKept ? found : { kind: 'absent' };
  }
  return { entry, list: () => [], open: (path) => host.open(path) };
}

/** `paths` are real paths on the host's disks. */
export function packageMachine(host: Machine, paths: string[]): Machine {
  const packages = paths.map(unpacked);
  const mounts = packages.map(({ facts: { path }, entries }) => ({
    at: path,
    from: '/',
    tree: treeOf(path, entries),
  }));
  const tree = withMounts(bareSystem(host.tree), mounts);
  return new Machine(
    { ...tree, packages: packages.map(({ facts }) => facts) },
    '',
    host.cwd,
    host.cpu,
  );
}
