// What a program's name says about how it links.
import { basename } from 'node:path';
import {
  DRIVER_NAMES,
  type Dialect,
  type DriverFamily,
  type Language,
} from '../../../facts/compiler-drivers.ts';

export interface Driver {
  family: DriverFamily;
  dialect: Dialect;
  language: Language;
}

const LANGUAGES: Language[] = ['c', 'c++', 'fortran'];

const DRIVERS = new Map(
  DRIVER_NAMES.flatMap(([family, dialect, ...lists]) =>
    LANGUAGES.flatMap((language, at) =>
      (lists[at]?.match(/\S+/g) ?? []).map((name): [string, Driver] => [
        name,
        { family, dialect, language },
      ]),
    ),
  ),
);

export function driverNamed(program: string): Driver | undefined {
  const name = basename(program).replace(/-[\d.]+$|\.(openmpi|mpich)$/, '');
  return DRIVERS.get(name) ?? DRIVERS.get(name.slice(name.lastIndexOf('-') + 1));
}

export const driverOf = (program: string): Driver =>
  driverNamed(program) ?? { family: 'other', dialect: 'gnu', language: 'c' };

/** The same toolchain's driver for another language: `gcc-12` gives `g++-12`. Null if none. */
export function driverFor(program: string, language: Language): string | null {
  const driver = driverNamed(program);
  const lists = DRIVER_NAMES.find(([family]) => family === driver?.family)?.slice(2);
  if (!driver || !lists || driver.family === 'other') return null;
  const [wanted] = lists[LANGUAGES.indexOf(language)]?.split(' ') ?? [];
  const name = basename(program);
  const own = lists[LANGUAGES.indexOf(driver.language)]
    ?.split(' ')
    .find((each) => name.includes(each));
  if (!wanted || !own) return null;
  const at = program.lastIndexOf(own);
  return program.slice(0, at) + wanted + program.slice(at + own.length);
}
