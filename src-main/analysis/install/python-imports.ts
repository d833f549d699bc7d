// Whether `import PACKAGE` is bound to import a given module. That tells NumPy's core, without which
// nothing works, from CuPy's NCCL module, which may fail unnoticed. The Python source is read line by
// line, and only imports that are sure to run are followed: those at the left margin, and those in
// a `try` whose handlers all raise. What an extension itself imports cannot be seen.
import { cached, perObject } from '../../base/collections.ts';
import type { Machine } from '../../machine/machine.ts';
import { textOf } from './folders.ts';
import type { PythonModule } from './python.ts';

const MOST_MODULES_READ = 3000;
const STRING_OR_COMMENT = /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*/g;
const BRACKETED_NAMES = /\bimport\s*\(([^)]*)\)/g;

interface Block {
  head: string;
  body: string[];
}

/** The statements of the least indented level, each with the lines below it. */
function blocksOf(lines: string[]): Block[] {
  const margin = lines[0]?.search(/\S/) ?? 0;
  const blocks: Block[] = [];
  for (const line of lines) {
    if (line.search(/\S/) <= margin) blocks.push({ head: line.trim(), body: [] });
    else blocks.at(-1)?.body.push(line);
  }
  return blocks;
}

const raises = ({ body }: Block) => blocksOf(body).some(({ head }) => /^raise\b/.test(head));

/** NumPy imports its core in the `else` of `if __NUMPY_SETUP__`, which holds only in its own build. */
const isBuildTimeTest = (block?: Block) => /^if __\w+_SETUP__:/.test(block?.head ?? '');

function sureStatements(lines: string[]): string[] {
  const blocks = blocksOf(lines);
  return blocks.flatMap(({ head, body }, at) => {
    if (head === 'else:' && isBuildTimeTest(blocks[at - 1])) return sureStatements(body);
    if (head !== 'try:') return [head];
    const after = blocks.slice(at + 1);
    const end = after.findIndex((block) => !block.head.startsWith('except'));
    return after.slice(0, end < 0 ? undefined : end).every(raises) ? sureStatements(body) : [];
  });
}

/** The absolute names that a module's source is sure to import. Some are attributes, not modules. */
function sureImports(source: string, ownPackage: string[]): string[] {
  const lines = source
    .replace(STRING_OR_COMMENT, (found) => (found.startsWith('#') ? '' : '""'))
    .replace(BRACKETED_NAMES, (_, names: string) => `import ${names.replace(/\s+/g, ' ')}`)
    .replaceAll('\\\n', ' ')
    .split(/\r?\n/)
    .filter((line) => line.trim());
  return sureStatements(lines).flatMap((statement) => {
    const [, dots = '', from, list] =
      /^(?:from\s+(\.*)([\w.]*)\s+)?import\s+(.*)/.exec(statement) ?? [];
    const names = (list ?? '').split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);
    if (from === undefined) return names;
    const base = dots ? ownPackage.slice(0, ownPackage.length - dots.length + 1) : [];
    const module = [...base, ...(from ? [from] : [])].join('.');
    return [module, ...names.map((name) => `${module}.${name}`)];
  });
}

interface PackageImport {
  modules: Set<string>;
  /** Its code opens some library with RTLD_GLOBAL, whose names its extensions may then use. */
  opensGlobally: boolean;
}

function follow(machine: Machine, { site, top }: PythonModule): PackageImport {
  const modules = new Set([top]);
  let opensGlobally = false;
  let read = 0;
  for (const name of modules) {
    const parts = name.split('.');
    const path = `${site}/${parts.join('/')}`;
    const ofPackage = textOf(machine, `${path}/__init__.py`);
    const source = ofPackage || textOf(machine, `${path}.py`);
    if (parts.length > 1) modules.add(parts.slice(0, -1).join('.'));
    if (source && ++read > MOST_MODULES_READ) break;
    opensGlobally ||= source.includes('RTLD_GLOBAL');
    for (const imported of sureImports(source, ofPackage ? parts : parts.slice(0, -1))) {
      if (imported.startsWith(`${top}.`)) modules.add(imported);
    }
  }
  return { modules, opensGlobally };
}

const importsOn = perObject<Machine, Map<string, PackageImport>>(() => new Map());

/** What importing the top package of a module does. */
export function packageImportOf(machine: Machine, module: PythonModule): PackageImport {
  return cached(importsOn(machine), `${module.site}/${module.top}`, () => follow(machine, module));
}
