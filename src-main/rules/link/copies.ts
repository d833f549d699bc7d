// Of several installs of one library, the one that the objects were compiled for. Any of them may
// link, and the wrong one then makes a program that aborts or misbehaves.
import { basename, dirname } from 'node:path';
import { distinct, groupBy, perObject } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import type { Link, LinkedObject } from '../../model/link.ts';
import { includeFoldersOf } from '../../sources/link/command/pieces.ts';
import { textOf, under } from '../../sources/link/files.ts';

const MOST_OBJECTS_READ = 200;
const SECTIONS_WITH_PATHS = ['.debug_line_str', '.debug_line'];
const HEADER_FOLDER = /(?<![^\0\s])[^\0\s]{0,512}?\binclude(?=[/\0\s])/g;

/** `libfoo` for libfoo.so.2, libfoo.a and libfoo_static.a. */
export const stemOf = (path: string) => basename(path).replace(/(_static)?\.(a|so(\..*)?)$/, '');

/** The paths in an object's debug information, and in the dependency file beside it. */
function pathsNamedBy({ machine }: Link, { file: { elf }, input }: LinkedObject): string {
  const sections = SECTIONS_WITH_PATHS.flatMap((name) => elf.section(name) ?? []);
  const readers = [
    ...sections.map(
      ({ offset, size }) =>
        () =>
          elf.read(offset, size, 'debug paths').text(0, size),
    ),
    ...[`${input.path}.d`, input.path.replace(/\.o$/, '.d')]
      .filter((path) => path !== input.path)
      .map((path) => () => textOf(machine, path)),
  ];
  return readers
    .map((read) => attempt(read))
    .filter((text) => !(text instanceof InputError))
    .join('\n');
}

const headerFolders = perObject((link: Link): string[] => {
  const { machine, command, objects } = link;
  const own = objects.filter(({ input }) => input.piece !== null).slice(0, MOST_OBJECTS_READ);
  const named = own.flatMap((object) => pathsNamedBy(link, object).match(HEADER_FOLDER) ?? []);
  const all = [...named, ...includeFoldersOf(command.words), ...(command.includeFolders ?? [])];
  return distinct(all).map((folder) => machine.locate(under(command.folder, folder)).path);
});

/** One path for each folder, since libx.so and libx.a side by side are one install. */
export function distinctCopies({ machine }: Link, paths: string[]): string[] {
  const byFolder = groupBy(paths, (path) => dirname(machine.locate(path).path));
  return [...byFolder.values()].flatMap((alike) => alike.slice(0, 1));
}

/** The copy whose headers were used, or else that the run path names. Null if neither decides. */
export function intendedAmong(link: Link, copies: string[]): string | null {
  if (copies.length < 2) return copies[0] ?? null;
  const { machine, settings, libraryPath, command } = link;
  const real = (path: string) => machine.locate(under(command.folder, path)).path;
  const hasHeaders = (path: string) => {
    const prefix = real(dirname(path)).replace(/\/lib(64)?(\/[\w-]+-linux-gnu)?$/, '');
    const isOwn = (folder: string) => `${folder}/`.startsWith(`${prefix}/include/`);
    // Every object uses /usr/include.
    return prefix !== '/usr' && headerFolders(link).some(isOwn);
  };
  const searched = [...settings.runPath, ...libraryPath].map(real);
  const isSearched = (path: string) => searched.includes(real(dirname(path)));
  const [only] =
    [hasHeaders, isSearched]
      .map((fits) => copies.filter(fits))
      .find(({ length }) => length === 1) ?? [];
  return only ?? null;
}

/** What a finding says in place of a corrected line, where the right copy is not known. */
export function aboutCopies(copies: string[]) {
  return {
    evidence: [`there are ${copies.length} copies: ${listed(copies, 20)}`],
    fix: 'Which copy the objects were compiled for is not known. Take the one whose headers they used, and give its folder with both -L and -Wl,-rpath. Objects compiled with -g or -MD let linkscope tell.',
  };
}
