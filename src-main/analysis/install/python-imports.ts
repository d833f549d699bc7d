// Whether `import PACKAGE` imports a given module. That tells NumPy's core, without which nothing
// works, from CuPy's NCCL module, which may fail unnoticed. Parsing a large package would take
// seconds, so the search goes backwards from the module, and parses only the files that mention the
// step that it is at. What an extension itself imports cannot be seen. PACKAGE is the outermost one
// that holds the module, or any other of the same distribution: `cupy` imports `cupy_backends`.
// Failing those, it is another of the checked packages that uses this one.
import { basename } from 'node:path';
import * as v from 'valibot';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { incompleteness, unseenAt, type Unseen } from '../../base/unseen.ts';
import { numbersIn } from '../../base/versions.ts';
import { OWN_NAME } from '../../formats/python/constants.ts';
import { guardedImports, pythonSteps } from '../../formats/python/imports.ts';
import type { Machine } from '../../machine/machine.ts';
import { FactReader, readFacts, textProbe } from './folders.ts';
import { outsideImporters } from './outside-importers.ts';
import { MENTIONS, SourceFinder, topOf, withParents } from './python-sources.ts';
import { pythonVersionOf, type PythonModule } from './python.ts';
import { ownerOf } from './records.ts';
import type { Scope } from './survey.ts';

const guardedProbe = (version: string | null) =>
  textProbe(`python-guarded-${version ?? 3}`, v.array(v.string()), (text) =>
    guardedImports(text, version ? numbersIn(version) : null),
  );

const stepsProbe = (version: string | null) =>
  textProbe(
    `python-steps-${version ?? 3}`,
    v.array(v.object({ within: v.string(), target: v.string(), isSure: v.boolean() })),
    (text) => pythonSteps(text, version ? numbersIn(version) : null),
  );

interface SourceFile {
  name: string;
  path: string;
  isPackage: boolean;
  /** The absolute names that it may import, with the packages above them. */
  mentions: Set<string>;
  opensGlobally: boolean;
}

interface ImportChain {
  /** The package whose import starts it. */
  start: string;
  /** The first file on the way whose import is conditional, or else the first file. */
  importer: string | null;
}

export function absoluteName(
  { name, isPackage }: Pick<SourceFile, 'name' | 'isPackage'>,
  target: string,
) {
  if (target.startsWith(OWN_NAME)) return name + target.slice(OWN_NAME.length);
  const rest = target.replace(/^\.+/, '');
  if (rest === target) return target;
  const base = withParents(name)[target.length - rest.length - Number(isPackage)];
  return [base, rest].filter(Boolean).join('.');
}

class PackageSources {
  readonly reader: FactReader;
  /** What a user may import first. */
  readonly #starts: string[];
  readonly #tops: Set<string>;
  readonly #finder: SourceFinder;
  readonly #steps: ReturnType<typeof stepsProbe>;
  /** The files read so far, and the names that they mention and that are still to be looked for. */
  readonly #files: SourceFile[] = [];
  readonly #names: Set<string>;
  readonly #unread: Iterator<string, undefined>;

  constructor(machine: Machine, site: string, starts: string[]) {
    this.reader = new FactReader(machine);
    this.#finder = new SourceFinder(this.reader, site);
    this.#steps = stepsProbe(pythonVersionOf(`${site}/`));
    this.#starts = starts;
    this.#tops = new Set(this.#starts.map(topOf));
    this.#names = new Set(this.#starts);
    this.#unread = this.#names.values();
  }

  /** Each file that the package's import may reach, nearest first. They are read only on demand. */
  *files(): Generator<SourceFile> {
    for (let at = 0; ; at++) {
      while (at === this.#files.length) {
        const { value: name } = this.#unread.next();
        if (name === undefined) return;
        this.#read(name);
      }
      yield this.#files[at] as SourceFile;
    }
  }

  /** How a package's import leads to `wanted`; null if none does. */
  chainTo(wanted: string, mustBeSure: boolean, tried = new Set<string>()): ImportChain | null {
    if (this.#starts.includes(wanted)) return { start: wanted, importer: null };
    if (tried.has(wanted)) return null;
    tried.add(wanted);
    for (const file of this.files()) {
      if (!mayLeadTo(file, wanted)) continue;
      for (const { within, target, isSure } of this.reader.facts(file.path, this.#steps) ?? []) {
        if (mustBeSure && !isSure) continue;
        if (!withParents(absoluteName(file, target)).includes(wanted)) continue;
        const scope = within ? `${file.name}.${within}` : file.name;
        const earlier = this.chainTo(scope, mustBeSure, tried);
        if (earlier)
          return isSure && earlier.importer ? earlier : { ...earlier, importer: file.path };
      }
    }
    return null;
  }

  #read(name: string): void {
    const path = this.#finder.sourceOf(name);
    if (path?.endsWith('.pyc')) {
      const reason = 'it has no source, so what it imports is not known';
      const remedy = `Try \`python -c 'import ${name}'\`.`;
      return void this.reader.unseen.push(unseenAt('not-understood', path, reason, remedy));
    }
    const facts = path && this.reader.facts(path, MENTIONS);
    if (!facts) return;
    const module = { name, isPackage: basename(path) === '__init__.py' };
    const mentions = facts.names
      .map((each) => absoluteName(module, each))
      .filter((each) => this.#tops.has(topOf(each)))
      .flatMap(withParents);
    for (const mentioned of mentions) this.#names.add(mentioned);
    this.#files.push({
      ...module,
      path,
      mentions: new Set(mentions),
      opensGlobally: facts.opensGlobally,
    });
  }
}

/** A call is looked for in the function's own file, the packages above, and where it is imported. */
function mayLeadTo({ name, mentions }: SourceFile, wanted: string): boolean {
  if (!wanted.endsWith('()')) return mentions.has(wanted);
  const called = wanted.slice(0, -'()'.length);
  return mentions.has(called) || withParents(called).includes(name);
}

const sourcesOn = perObject<Machine, Map<string, PackageSources>>(() => new Map());

const findersOn = perObject<Machine, Map<string, SourceFinder>>(() => new Map());

/** `others` are packages outside the module's distribution, to be followed too. */
function sourcesOf(machine: Machine, module: PythonModule, others: string[] = []): PackageSources {
  const { site, name, top, file } = module;
  const finder = cached(
    findersOn(machine),
    site,
    () => new SourceFinder(new FactReader(machine), site),
  );
  // A namespace such as `cuda` has no source, and importing it runs nothing.
  const outermost = withParents(name).findLast((each) => finder.sourceOf(each)) ?? top;
  const starts = distinct([outermost, ...(ownerOf(machine, file)?.imports ?? []), ...others]);
  const key = `${site}/${starts.join()}`;
  return cached(sourcesOn(machine), key, () => new PackageSources(machine, site, starts));
}

/** The package whose import is sure to import a module, and to fail if it fails. */
export function packageImporting(scope: Scope, module: PythonModule): string | null {
  const { machine } = scope;
  const chain =
    sourcesOf(machine, module).chainTo(module.name, true) ??
    sourcesOf(machine, module, outsideImporters(scope, module).names).chainTo(module.name, true);
  return chain?.start ?? null;
}

export const isImportedByPackage = (scope: Scope, module: PythonModule) =>
  packageImporting(scope, module) !== null;

/** Whether the package imports a module, and each file that does so goes on if that fails. */
export function isImportGuarded(scope: Scope, module: PythonModule): boolean {
  const { machine } = scope;
  const probe = guardedProbe(pythonVersionOf(`${module.site}/`));
  const guards = (file: SourceFile) => {
    const targets = readFacts(machine, file.path, probe);
    const isModule = (target: string) =>
      withParents(absoluteName(file, target)).includes(module.name);
    return targets.state === 'present' && targets.value.some(isModule);
  };
  const files = [...sourcesOf(machine, module).files()];
  const importers = files.filter(({ mentions }) => mentions.has(module.name));
  return importers.length > 0 && importers.every(guards) && !isImportedByPackage(scope, module);
}

/** For a module that is not sure to be imported: what leaves it open. Empty if it surely is not. */
export function doubtsAboutImport(scope: Scope, module: PythonModule): Unseen[] {
  const sources = sourcesOf(scope.machine, module);
  const { start, importer } = sources.chainTo(module.name, false) ?? {};
  if (!importer) return unreadSourcesOf(scope, module);
  const reason = `whether it imports ${module.name} depends on a condition that only a run can settle`;
  return [unseenAt('not-understood', importer, reason, `Try \`python -c 'import ${start}'\`.`)];
}

/** The sources that the questions so far have needed, and that could not be read. */
export function unreadSourcesOf(scope: Scope, module: PythonModule): Unseen[] {
  const { machine } = scope;
  const { names, unseen } = outsideImporters(scope, module);
  const outside = [...unseen, ...sourcesOf(machine, module, names).reader.unseen]
    // Another package that ships only .pyc files says nothing about this one.
    .filter(({ cause }) => cause !== 'not-understood');
  return incompleteness([...sourcesOf(machine, module).reader.unseen, ...outside]).unseen;
}

/** Whether the package may open a library with RTLD_GLOBAL, whose names its extensions can use. */
export function opensGlobally(machine: Machine, module: PythonModule): boolean {
  const sources = sourcesOf(machine, module);
  for (const file of sources.files()) {
    if (file.opensGlobally && sources.chainTo(file.name, false)) return true;
  }
  return false;
}
