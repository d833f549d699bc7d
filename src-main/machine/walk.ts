import { InputError, attempt } from '../base/errors.ts';
import type { Machine } from './machine.ts';

const UNREACHABLE = new Map([
  ['denied', 'permission denied'],
  ['uncaptured', 'not in this snapshot'],
]);

export interface Unreached {
  path: string;
  reason: string;
}

/**
 * The regular files below a folder, by real path; a file comes once for each name it has. Links to
 * files are followed. Links to folders are not, since they may lead anywhere.
 */
export function* filesUnder(
  machine: Machine,
  folder: string,
): Generator<{ foundAt: string; path: string; identity: string } | Unreached> {
  const names = attempt(() => machine.tree.list(folder));
  if (names instanceof InputError) return yield { path: folder, reason: names.reason };
  for (const name of names) {
    const path = `${folder === '/' ? '' : folder}/${name}`;
    if (machine.entry(path).kind === 'directory') {
      yield* filesUnder(machine, path);
      continue;
    }
    const found = machine.locate(path);
    const isUndecodable = found.kind === 'absent' && found.path.includes('\ufffd');
    const reason = isUndecodable ? 'its name is not UTF-8' : UNREACHABLE.get(found.kind);
    if (reason) yield { path, reason };
    else if (found.kind === 'file') yield { ...found, foundAt: path };
  }
}
