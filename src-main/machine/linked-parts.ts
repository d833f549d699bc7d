// A prefix whose `bin` or `lib` is a symlink to another place.
import { isSystemPath } from '../facts/folders.ts';
import { isWithin, type Machine } from './machine.ts';
import { filesUnder } from './walk.ts';

/** These are part of a prefix even where they are symlinks to another place. */
export const PREFIX_PART = /^(s?bin|lib(32|64|exec)?)$/;

/** Whether a real folder is neither among those that were given nor the system's. */
export function isElsewhere(machine: Machine, paths: string[], folder: string): boolean {
  const isGiven = paths.some((path) => isWithin(path, folder));
  return !isGiven && !isSystemPath(`${machine.spelledInside(folder)}/`);
}

/** As `filesUnder`, and the files of those parts too. */
export function* filesOfPrefix(machine: Machine, root: string): ReturnType<typeof filesUnder> {
  yield* filesUnder(machine, root);
  const names = machine.readFolder(root);
  for (const name of names.state === 'present' ? names.value : []) {
    const part = PREFIX_PART.test(name) && machine.locate(`${root}/${name}`);
    if (part && part.kind === 'directory' && isElsewhere(machine, [root], part.path)) {
      yield* filesUnder(machine, part.path);
    }
  }
}
