// GCC and Clang have thousands of -f, -m and -W options, and refuse a line with one that is mistyped.
// Each holds the names as plain text, so they can be checked without running it.
import { cached, perObject } from '../../../base/collections.ts';
import { CLANG_DRIVER_LIBRARY } from '../../../facts/compiler-drivers.ts';
import type { Machine } from '../../../machine/machine.ts';
import { namesIn, programBytes } from '../files.ts';
import { prefixOf } from './programs.ts';

/** Not worth reading Clang's large library for. */
const EVERYDAY = /^-(g|f(PIC|PIE|pic|pie|openmp)|W(all|extra)|m64|m(arch|tune)=.*|fuse-ld=.*)$/;
/** A file that lacks this name holds no table of options. */
const IN_EVERY_TABLE = 'fomit-frame-pointer\0';

/** The names under which a table may list an option: as it is, without `no-`, or without a value. */
function namesFor(flag: string): string[] {
  const written = flag.slice(1);
  return [written, written.replace(/^(.)no-/, '$1')].flatMap((name) => [
    name,
    ...[...name.matchAll(/[-=]/g)].map(({ index }) => name.slice(0, index + 1)),
    ...(/^(g.*?)\d$/.exec(name)?.slice(1) ?? []),
  ]);
}

function clangsTable(machine: Machine, program: string): Buffer {
  const folder = `${prefixOf(program)}/lib`;
  const library = namesIn(machine, folder).find((name) => name.startsWith(CLANG_DRIVER_LIBRARY));
  return programBytes(machine, library ? `${folder}/${library}` : program);
}

const answersOn = perObject<Machine, Map<string, boolean>>(() => new Map());

/** The flags that a compiler does not list. `program` is its real path. */
export function unlistedFlags(
  machine: Machine,
  family: 'gcc' | 'clang',
  program: string,
  flags: string[],
): string[] {
  // GCC lets an unknown -Wno- pass, and Clang any -W.
  const checked = family === 'gcc' ? /^-([fmg]|W(?!no-|.,)|std=)/ : /^-[fmg]/;
  let table: Buffer | undefined;
  const isListed = (flag: string) => {
    table ??= family === 'gcc' ? programBytes(machine, program) : clangsTable(machine, program);
    // Older Clangs keep a name without its dash.
    const holds = (name: string) => table?.includes(`${family === 'gcc' ? '-' : ''}${name}\0`);
    return namesFor(flag).some(holds) || !table.includes(IN_EVERY_TABLE);
  };
  return flags
    .filter((flag) => checked.test(flag) && !EVERYDAY.test(flag))
    .filter((flag) => !cached(answersOn(machine), `${program} ${flag}`, () => isListed(flag)));
}
