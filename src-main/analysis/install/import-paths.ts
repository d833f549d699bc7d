// Where Python finds modules besides site-packages itself. `pip install -e` leaves a package in its
// source or build tree, and points there with a .pth file, an egg-link or an import hook.
import { resolve } from 'node:path';
import * as v from 'valibot';
import { cached, perObject } from '../../base/collections.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import type { Machine } from '../../machine/machine.ts';
import { FactReader, isFolder, textProbe } from './folders.ts';
import { inheritedSites } from './venvs.ts';

export interface ImportPath {
  /** The package or module that lies at `path`; '' if `path` is a folder on `sys.path`. */
  name: string;
  path: string;
}

const ImportPaths = v.array(v.object({ name: v.string(), path: v.string() }));

export const PATH_FILE = textProbe(
  'python-path-file',
  v.object({
    folders: v.array(v.string()),
    hooks: v.array(v.string()),
    /** Earlier snapshots do not store it. */
    runsCode: v.optional(v.boolean()),
  }),
  (text) => {
    const lines = text.split('\n').map((line) => line.trimEnd());
    return {
      folders: lines.filter((line) => line && !/^(#|import[ \t])/.test(line)),
      hooks: lines.flatMap((line) => /^import\s+(\w*editable\w*)/.exec(line)?.[1] ?? []),
      runsCode: lines.some((line) => /^import[ \t]/.test(line)),
    };
  },
);

/** `'name': '/path'` in the hooks of setuptools and scikit-build-core; `'name', '/path'` in hatch's. */
const MAPPED = /(?:[{,]\s*|map_module\()'([\w.]+)'[:,] (['"])(\/.*?)\2/g;
const MESON_BUILD = /\},\s*(['"])(\/.*?)\1,\s*\[/;

/** The hooks are generated, with their paths as literals. */
const EDITABLE_HOOK = textProbe(
  'python-editable-hook',
  v.object({ mapped: ImportPaths, mesonBuild: v.nullable(v.string()), isKnown: v.boolean() }),
  (text) => {
    if (text.includes('MesonpyMetaFinder')) {
      const mesonBuild = MESON_BUILD.exec(text)?.[2] ?? null;
      return { mapped: [], mesonBuild, isKnown: mesonBuild !== null };
    }
    const mapped = [...text.matchAll(MAPPED)].map(([, name = '', , path = '']) => ({ name, path }));
    const isKnown = mapped.length > 0 || /^MAPPING\b|^class ScikitBuild/m.test(text);
    return { mapped, mesonBuild: null, isKnown };
  },
);

const MesonPlan = v.pipe(
  v.string(),
  v.parseJson(),
  v.record(v.string(), v.record(v.string(), v.object({ destination: v.string() }))),
);

/** What meson would install into site-packages, and where each file lies now. */
const MESON_PLAN = textProbe('meson-install-plan', ImportPaths, (text) => {
  const { success, output } = v.safeParse(MesonPlan, text);
  if (!success) return undefined;
  return Object.values(output)
    .flatMap((files) => Object.entries(files))
    .flatMap(([path, { destination }]) => {
      const module = /^\{py_\w+lib\}\/([\w/]+?)(\/__init__\.py|\.py|\.([\w-]+\.)?so)?$/.exec(
        destination,
      );
      return module?.[1] ? { name: module[1].replaceAll('/', '.'), path } : [];
    });
});

function throughHook(reader: FactReader, file: string): ImportPath[] {
  // A hook that is a package was not generated for one project.
  if (isFolder(reader.machine, file.replace(/\.py$/, ''))) return [];
  const hook = reader.factsOfNamed(file, EDITABLE_HOOK);
  if (hook && !hook.isKnown) {
    const reason = 'an import hook of an editable install, of a kind that linkscope does not know';
    reader.unseen.push(unseenAt('not-understood', file, reason, 'Check its source tree too.'));
  }
  if (!hook?.mesonBuild) return hook?.mapped ?? [];
  const plan = `${reader.machine.root}${hook.mesonBuild}/meson-info/intro-install_plan.json`;
  if (reader.machine.see(plan, 'file').state === 'absent') {
    const reason = `its build folder ${hook.mesonBuild} is gone`;
    reader.unseen.push(unseenAt('unreadable', file, reason, 'Run `pip install -e` again.'));
  }
  return reader.facts(plan, MESON_PLAN) ?? [];
}

/** Where a line of a .pth file leads. */
export const placedFrom = ({ root }: Machine, site: string, line: string) =>
  resolve(site, line.startsWith('/') ? root + line : line);

function addedBy(reader: FactReader, site: string): ImportPath[] {
  const inRoot = ({ name, path }: ImportPath) => ({
    name,
    path: placedFrom(reader.machine, site, path),
  });
  return reader.names(site).flatMap((file) => {
    if (!/^[^.].*\.(pth|egg-link)$/.test(file)) return [];
    const { folders = [], hooks = [] } = reader.factsOfNamed(`${site}/${file}`, PATH_FILE) ?? {};
    // An egg-link's second line leads from the package's folder to its setup.py.
    const added = file.endsWith('.pth') ? folders : folders.slice(0, 1);
    return [
      ...hooks.flatMap((hook) => throughHook(reader, `${site}/${hook}.py`)),
      ...added.map((path) => ({ name: '', path })),
    ].map(inRoot);
  });
}

interface SearchPath {
  /** In the order that Python tries them, after the site folder itself. */
  paths: ImportPath[];
  unseen: Unseen[];
}

const pathsOn = perObject<Machine, Map<string, SearchPath>>(() => new Map());

export function importPathsOf(machine: Machine, site: string): SearchPath {
  return cached(pathsOn(machine), site, () => {
    const reader = new FactReader(machine);
    const inherited = inheritedSites(machine, site);
    const paths = [
      ...addedBy(reader, site),
      ...inherited.sites.flatMap((path) => [{ name: '', path }, ...addedBy(reader, path)]),
    ];
    return { paths, unseen: [...reader.unseen, ...inherited.unseen] };
  });
}
