// The prefix that a file was installed into, told by what its installer leaves at the top.
import { basename, dirname } from 'node:path';
import { cached, perObject } from '../../base/collections.ts';
import type { Machine } from '../../machine/machine.ts';
import { foldersAbove, isFile, isFolder, namesInFolder, textOf } from './folders.ts';

export interface Prefix {
  kind: 'conda' | 'venv' | 'spack' | 'easybuild';
  folder: string;
}

function kindOf(machine: Machine, folder: string): Prefix['kind'] | null {
  if (isFolder(machine, `${folder}/conda-meta`)) return 'conda';
  if (isFile(machine, `${folder}/pyvenv.cfg`)) return 'venv';
  if (namesInFolder(machine, `${folder}/.spack`).some((name) => /^spec\.(json|yaml)$/.test(name)))
    return 'spack';
  const logs = namesInFolder(machine, `${folder}/easybuild`);
  return logs.some((name) => /\.eb$|^easybuild-.*\.log|-easybuild-devel/.test(name))
    ? 'easybuild'
    : null;
}

const prefixesOn = perObject<Machine, Map<string, Prefix | null>>(() => new Map());

export function prefixOf(machine: Machine, path: string): Prefix | null {
  for (const folder of foldersAbove(machine, path)) {
    const prefix = cached(prefixesOn(machine), folder, () => {
      const kind = kindOf(machine, folder);
      return kind && { kind, folder };
    });
    if (prefix) return prefix;
  }
  return null;
}

/** The prefixes of a Spack package's dependencies: its neighbours that end in one of their hashes. */
export function spackDependencies(machine: Machine, { folder }: Prefix): string[] {
  const spec = ['json', 'yaml'].map((type) => textOf(machine, `${folder}/.spack/spec.${type}`));
  const hashes = new Set(spec.join().match(/\b[a-z2-7]{32}\b/g));
  // Before Spack 1.0, each compiler had a folder of its own beside the others.
  const stores = namesInFolder(machine, dirname(dirname(folder))).map(
    (name) => `${dirname(dirname(folder))}/${name}`,
  );
  return stores
    .flatMap((store) => namesInFolder(machine, store).map((name) => `${store}/${name}`))
    .filter((other) => other !== folder && hashes.has(basename(other).slice(-32)));
}
