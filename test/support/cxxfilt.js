import { execFileSync } from 'node:child_process';
import { readableName } from '../../src-main/formats/names/readable.ts';
import { output } from './workbench.js';

const tight = (text) => text.replaceAll(' ', '');

/** A file's C++ names that we spell otherwise than c++filt, spacing and result types aside. */
export function differencesFromCxxFilt(file, ...nmFlags) {
  const listed = output('nm', '--just-symbols', '--without-symbol-versions', ...nmFlags, file);
  const names = listed.split('\n').filter((name) => name.startsWith('_Z'));
  const options = { input: names.join('\n'), encoding: 'utf8', maxBuffer: 1 << 29 };
  const theirs = execFileSync('c++filt', options).split('\n');
  const pairs = names
    .map((name, at) => ({ name, theirs: theirs[at], ours: readableName(name) }))
    .filter(({ name, theirs }) => theirs !== name);
  const different = pairs.filter(({ theirs, ours }) => !tight(theirs).endsWith(tight(ours)));
  return { compared: pairs.length, different };
}
