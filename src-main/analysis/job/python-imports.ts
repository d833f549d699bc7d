// The compiled modules that a Python script imports, and the modules that it would not find.
//
// The user's own files are parsed. An installed package has thousands of files, so there only the
// import lines outside functions are read: one at the left margin is sure to run, and one under
// `try` or `if` is followed within its package, and judged as in a check of the whole install.
import { basename } from 'node:path';
import * as v from 'valibot';
import { numbersIn } from '../../base/versions.ts';
import { OWN_NAME } from '../../formats/python/constants.ts';
import { joinedName, pythonSteps } from '../../formats/python/imports.ts';
import { readScript } from '../../sources/shell/files.ts';
import { textProbe } from '../install/folders.ts';
import { absoluteName, isImportGuarded } from '../install/python-imports.ts';
import { withParents } from '../install/python-sources.ts';
import { moduleOfMember } from '../install/python.ts';
import type { PythonPath } from './python-path.ts';

/** `doubtful`: the script imports it under a condition. `by-package`: a package does. */
export type Certainty = 'sure' | 'by-package' | 'doubtful';
const STRENGTH: Certainty[] = ['doubtful', 'by-package', 'sure'];

const INSTALLED = /\/(site-packages|dist-packages|lib(64)?\/python[\d.t]+)\//;
/** These may be compiled into the interpreter, or made by a hook at start-up. */
const MAY_HAVE_NO_FILE =
  /^(_\w*|sys|builtins|time|c?math|itertools|errno|posix|pwd|grp|spwd|gc|marshal|atexit|faulthandler|array|binascii|fcntl|select|zlib|unicodedata|mmap|resource|termios|syslog|readline|pyexpat|zipimport|distutils)$/;
const CHANGES_SEARCH = /\bsys\.(path|meta_path|modules)\b|\baddsitedir\b/;
const IMPORT_LINE =
  /^([ \t]*)(?:from[ \t]+([.\w]+)[ \t]+)?import[ \t]*(\([^)]*\)|[^;\n]*)|^(?=\w).*/gm;

const OUTER_IMPORTS = textProbe(
  'python-outer-imports',
  v.array(v.object({ target: v.string(), isSure: v.boolean() })),
  (source) => {
    const text = source.replace(/("""|''')[^]*?\1|#.*/g, '').replace(/\\\r?\n/g, ' ');
    let isReached = false;
    return [...text.matchAll(IMPORT_LINE)].flatMap(([line, indent, from = '', list]) => {
      if (list === undefined)
        isReached = /^(try|if|elif|else|with)\b(?!.*(TYPE_CHECKING|__main__))/.test(line);
      if (list === undefined || (indent && !isReached) || !/^\s*(from\s|import\b)/.test(line))
        return [];
      const names = list.replace(/\sas\s+\w+/g, '').match(/[\w.]+|\*/g) ?? [];
      return names.map((name) => ({ target: joinedName(from, name), isSure: !indent }));
    });
  },
);

export class ImportWalk {
  /** By the path that Python opens, in the order of import. */
  readonly extensions = new Map<string, Certainty>();
  readonly missing: { name: string; importer: string }[] = [];
  /** One of the user's files changes where Python looks. */
  changesSearch = false;
  readonly #path: PythonPath;
  readonly #visited = new Map<string, Certainty>();

  constructor(path: PythonPath) {
    this.#path = path;
  }

  /** `importer` is given for the user's own imports, whose absence is reported. */
  import(dotted: string, certainty: Certainty, importer?: string): void {
    const names = withParents(dotted).reverse();
    const [top = ''] = names;
    const isLost = top !== '' && !this.#path.find(top) && !MAY_HAVE_NO_FILE.test(top);
    if (isLost && importer && certainty === 'sure') this.missing.push({ name: top, importer });
    for (const name of names) {
      const { file, isLost: isGone } = this.#path.find(name) ?? {};
      if (file && isGone && certainty !== 'sure' && this.#isDoneWithout(file)) continue;
      const before = this.#visited.get(name);
      if (!file || (before && STRENGTH.indexOf(before) >= STRENGTH.indexOf(certainty))) continue;
      this.#visited.set(name, certainty);
      if (file.endsWith('.so')) this.extensions.set(file, certainty);
      else if (file.endsWith('.py')) this.#readModule(name, file, certainty);
    }
  }

  /** A package that catches a module's ImportError, and goes on, also goes on without its file. */
  #isDoneWithout(path: string): boolean {
    const { machine } = this.#path.reader;
    const module = moduleOfMember(machine, { kind: 'extension', path, foundAt: path });
    return isImportGuarded({ machine, paths: [path] }, module);
  }

  #readModule(name: string, file: string, certainty: Certainty): void {
    const { reader } = this.#path;
    const module = { name, isPackage: basename(file) === '__init__.py' };
    const isOwn =
      !INSTALLED.test(file) &&
      this.#path.roots[0]?.path !== undefined &&
      file.startsWith(`${this.#path.roots[0].path}/`);
    if (isOwn)
      return this.readSource(
        reader.take(readScript(reader.machine, file)) ?? '',
        file,
        certainty,
        module,
      );
    const [top] = name.split('.');
    for (const { target, isSure } of reader.facts(file, OUTER_IMPORTS) ?? []) {
      const imported = absoluteName(module, target);
      const isInside = imported.split('.')[0] === top;
      if (isSure && (isInside || certainty !== 'by-package')) this.import(imported, certainty);
      else if (isInside) this.import(imported, certainty === 'sure' ? 'by-package' : certainty);
    }
  }

  /** Follows one of the user's files. Without `module`, it is the script itself. */
  readSource(
    text: string,
    file: string,
    certainty: Certainty,
    module?: { name: string; isPackage: boolean },
  ): void {
    this.changesSearch ||= CHANGES_SEARCH.test(text);
    const source = module ? text : text.replace(/\b__name__\s*==\s*(["'])__main__\1/g, 'True');
    const { version } = this.#path;
    const steps = pythonSteps(source, version ? numbersIn(version) : null);
    const surelyRun = new Set(['']);
    for (const scope of surelyRun) {
      for (const { within, target, isSure } of steps) {
        if (within === scope && isSure && target.startsWith(OWN_NAME))
          surelyRun.add(target.slice(OWN_NAME.length + 1));
      }
    }
    for (const { within, target, isSure } of steps) {
      if (target.endsWith('()')) continue;
      const imported = absoluteName(module ?? { name: '__main__', isPackage: false }, target);
      this.import(imported, isSure && surelyRun.has(within) ? certainty : 'doubtful', file);
    }
  }
}
