// A venv's `activate` and the first line of each of its scripts hold the path at which it was made.
// After a rename its Python still works, and they do not.
import * as v from 'valibot';
import type { Probe } from '../../formats/binary.ts';
import { isWithin } from '../../machine/machine.ts';
import { isFile, textProbe, type FactReader } from './folders.ts';

export interface MovedVenv {
  prefix: string;
  /** Where it was made. Nothing is there now. */
  madeAt: string;
  /** The scripts in its `bin` that name the Python of that place. */
  scripts: string[];
}

const FIRST_LINES_BYTES = 4096;
const PathSchema = v.nullable(v.string());

/** Null for a relocatable venv, which works its place out. */
const VENV_PLACE = textProbe(
  'venv-place',
  PathSchema,
  (text) => /^\s*(?:export )?VIRTUAL_ENV=(["']?)(\/.*)\1\s*$/m.exec(text)?.[2] ?? null,
);

/** For a path that is long or has a space, pip writes a `#!/bin/sh` script that starts the Python. */
const SCRIPT_PYTHON: Probe<string | null> = {
  id: 'script-python',
  schema: PathSchema,
  run({ source }) {
    const start = source.read(0, Math.min(source.size, FIRST_LINES_BYTES)).toString();
    return /^#!(?:\/bin\/sh\n'''exec' ["']?)?(\/.*\/bin\/python)/.exec(start)?.[1] ?? null;
  },
};

/** Null if the venv is where it was made, was copied from there, or has no script that this breaks. */
export function movedVenvOf(reader: FactReader, prefix: string): MovedVenv | null {
  const { machine } = reader;
  const madeAt = reader.facts(`${prefix}/bin/activate`, VENV_PLACE);
  if (!madeAt) return null;
  const oldPlace = machine.see(`${machine.root}${madeAt}/bin`, 'directory');
  if (oldPlace.state === 'present') return null;
  const scripts = reader
    .names(`${prefix}/bin`)
    .map((name) => `${prefix}/bin/${name}`)
    .filter((path) => {
      const python = isFile(machine, path) && reader.facts(path, SCRIPT_PYTHON);
      return python && isWithin(madeAt, python);
    });
  if (scripts.length === 0) return null;
  reader.take(oldPlace);
  return oldPlace.state === 'absent' ? { prefix, madeAt, scripts: scripts.sort() } : null;
}
