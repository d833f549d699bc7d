// The output of `make VERBOSE=1` or `ninja -v`, or any text with commands in it.
import type { Machine } from '../../../machine/machine.ts';
import { mayBuild, readShellLine, type Build } from './shell-links.ts';

const CHANGES_FOLDER =
  /^\w*(?:make|ninja)(?:\[\d+\])?: (Entering|Leaving) directory [`'‘"](.*)['’"]$/;
/** A CI's time stamp, Ninja's count, libtool's and `set -x`'s marks, and a prompt. */
const PREFIX = /^(\d{4}-[\d-]+T\S+ )?\s*(\[ *\d+\/\d+\] |libtool: \w+: |\++ |\$ )?/;

export function readBuildLog(machine: Machine, folder: string, text: string): Build {
  const build: Build = { links: [], products: [] };
  const folders = [folder];
  for (const written of text.replace(/\\\r?\n/g, ' ').split(/\r?\n/)) {
    const line = written.replace(PREFIX, '');
    const [, move, path = ''] = CHANGES_FOLDER.exec(line) ?? [];
    const here = folders.at(-1) ?? folder;
    if (move === 'Entering') folders.push(path.startsWith('/') ? path : `${here}/${path}`);
    else if (move && folders.length > 1) folders.pop();
    else if (mayBuild(line)) readShellLine(machine, here, line, build);
  }
  return build;
}
