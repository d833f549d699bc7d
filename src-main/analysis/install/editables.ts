// The compiled files that an environment imports from outside its site-packages. A source tree also
// holds build folders and builds for other Pythons, so only what this Python can import is taken.
import { basename } from 'node:path';
import { unescape } from 'node:querystring';
import * as v from 'valibot';
import { sightOf } from '../../base/errors.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { Member } from '../../model/install.ts';
import { FactReader, isFile, textProbe } from './folders.ts';
import { importPathsOf, type ImportPath } from './import-paths.ts';
import { pythonVersionOf, stemOf } from './python.ts';
import { SHARED_OBJECT_NAME } from './record-files.ts';

/** How many folders without an `__init__.py` may lie above a package, as in `google/cloud/storage`. */
const NAMESPACE_DEPTH = 2;
const IDENTIFIER = /^(?!__pycache__)[\p{L}_][\p{L}\d_]*$/u;

export type Importable = Pick<Member, 'foundAt' | 'importedAs'>;

const EditableUrl = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    url: v.pipe(v.string(), v.startsWith('file:///')),
    dir_info: v.object({ editable: v.literal(true) }),
  }),
);

/** The folder that direct_url.json names, if it was installed with `pip install -e`. */
export const EDITABLE_PROJECT = textProbe(
  'pip-editable-project',
  v.nullable(v.string()),
  (text) => {
    const { success, output } = v.safeParse(EditableUrl, text);
    return success ? unescape(output.url.slice('file://'.length)) : null;
  },
);

/** A .pth file may name any folder that is not there, so only an editable install's own counts. */
function lostProjects(reader: FactReader, site: string, paths: ImportPath[]): Unseen[] {
  const { machine } = reader;
  const isGone = (path: string) => machine.locate(path).kind === 'absent';
  const gone = paths.filter(({ path }) => isGone(path));
  if (gone.length === 0) return [];
  const records = reader.names(site).filter((name) => name.endsWith('.dist-info'));
  return records.flatMap((name) => {
    const project = reader.facts(`${site}/${name}/direct_url.json`, EDITABLE_PROJECT);
    const folder = project && machine.root + project;
    if (!folder) return [];
    const own = gone.filter(({ path }) => isWithin(folder, path));
    // A hook names a module without its `.py`, so only a folder of `sys.path` is sure to be lost.
    const lost = own.length > 0 && isGone(folder) ? folder : own.find((each) => !each.name)?.path;
    if (!lost) return [];
    const reason = `the folder of this editable install, ${machine.spelledInside(lost)}, is gone`;
    const remedy = 'Run `pip install -e` again from where it now is, or uninstall it.';
    return unseenAt('unreadable', `${site}/${name}`, reason, remedy);
  });
}

export function importablesOf(machine: Machine, site: string) {
  const { paths, unseen } = importPathsOf(machine, site);
  const reader = new FactReader(machine);
  const files: Importable[] = [];
  const version = pythonVersionOf(`${site}/`);
  /** The packages that an earlier folder of `sys.path` has, and that Python looks no further for. */
  const hidden = new Set<string>();

  function add(foundAt: string, parts: string[]): void {
    const builtFor = pythonVersionOf(basename(foundAt)) ?? version;
    if (!SHARED_OBJECT_NAME.test(foundAt) || (version && builtFor !== version)) return;
    files.push({ foundAt, importedAs: { site, name: parts.join('.') } });
  }

  function visit(folder: string, parts: string[], isInPackage: boolean): void {
    const children = reader.take(sightOf(() => machine.children(folder))) ?? [];
    const names = children.map(({ name }) => name);
    const isPackage = isInPackage || names.includes('__init__.py');
    if (names.includes('pyvenv.cfg') || (!isPackage && parts.length > NAMESPACE_DEPTH)) return;
    for (const { name, path, type } of children) {
      if (parts.length === 0 && isHidden(name)) continue;
      if (type === 'directory') {
        if (IDENTIFIER.test(name)) visit(path, [...parts, name], isPackage);
      } else if (isPackage || parts.length === 0) add(path, [...parts, stemOf(name)]);
    }
    if (isPackage && !isInPackage && parts.length === 1) hidden.add(parts[0] ?? '');
  }

  const own = paths.length > 0 ? reader.names(site) : [];
  const isHidden = (name: string) =>
    hidden.has(name) || (own.includes(name) && isFile(machine, `${site}/${name}/__init__.py`));

  for (const { name, path } of paths) {
    const parts = name ? name.split('.') : [];
    if (path.endsWith('.py')) continue;
    const folder = reader.take(machine.see(path, 'directory'));
    if (folder) visit(folder, parts, name !== '');
    else if (name) add(path, parts);
  }
  const lost = lostProjects(reader, site, paths);
  return { files, unseen: [...unseen, ...lost, ...reader.unseen] };
}
