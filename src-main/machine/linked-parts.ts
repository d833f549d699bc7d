// Which symlinks to folders are part of a tree. A view, a profile or a prefix that outgrew its disk is
// made of them, but one may also lead to a whole scratch file system.
import { InputError, attempt } from '../base/errors.ts';
import { baseName } from '../base/paths.ts';
import { unseenAt } from '../base/unseen.ts';
import { isSystemPath, isSystemState } from '../facts/folders.ts';
import { leftoverAt } from '../facts/leftovers.ts';
import { isWithin, predates, type Machine } from './machine.ts';
import { skippedAs, unseenFile, walkTree, type FoundFile, type Skipped } from './walk.ts';

/** An install's programs, libraries and Python packages lie in these folders, or below them. */
const CODE_FOLDER = /\/(s?bin|lib(32|64|exec)?|(site|dist)-packages)\//;
const NAMED_AS_CODE = /\.so(\.\d[\w.]*)?$|\/(s?bin|libexec)\/[^/]+$/;
/** Any other linked folder is entered only if it holds no more files and folders than this. */
const MOST_ENTRIES = 2000;

/** Whether a real path is neither among those that were given nor the system's. */
export function isElsewhere(machine: Machine, paths: string[], real: string): boolean {
  const inside = `${machine.spelledInside(real)}/`;
  const isGiven = paths.some((path) => isWithin(path, real));
  return !isGiven && !isSystemPath(inside) && !isSystemState(inside);
}

/** A `bin` or `lib` that is a symlink to a place that is gone, or is not mounted on this node. */
export function lostPartAt(machine: Machine, paths: string[], link: string) {
  if (!CODE_FOLDER.test(`/${baseName(link)}/`)) return null;
  const { kind, path } = machine.locate(link);
  if (kind !== 'absent' || !isElsewhere(machine, paths, path)) return null;
  const reason = `it is a symlink that leads nowhere, since ${path} is not there`;
  const remedy = 'Mount or restore that folder, or remove the link.';
  return skippedAs(link, unseenAt('unreadable', link, reason, remedy));
}

/** The paths below a real folder, shallowest first, until they are more than `MOST_ENTRIES`. */
function firstPathsUnder(machine: Machine, paths: string[], top: string): string[] {
  const found: string[] = [];
  const folders = new Set([top]);
  for (const folder of folders) {
    const names = machine.readFolder(folder);
    for (const name of names.state === 'present' ? names.value : [])
      found.push(`${folder}/${name}`);
    if (found.length > MOST_ENTRIES) break;
    // The walk that follows reports a folder that cannot be listed.
    const children = attempt(() => machine.children(folder));
    for (const child of children instanceof InputError ? [] : children) {
      const target = child.type === 'other' ? null : machine.locate(child.path);
      if (target?.kind !== 'directory') continue;
      if (isElsewhere(machine, paths, target.path)) folders.add(target.path);
    }
  }
  return found;
}

/** Whether a link below `top` is, or lies in, one of the folders that hold an install's code. */
const isAmongCode = (top: string, link: string) =>
  CODE_FOLDER.test(`${link.slice(top.lastIndexOf('/'))}/`);

/**
 * What a walk of `top`, one of `paths`, does with a symlink to the real `folder`. Null if there is
 * nothing to do, since the walk gets there anyway or the folder is the system's.
 */
export function choiceAtLink(
  machine: Machine,
  paths: string[],
  { top, link, folder }: { top: string; link: string; folder: string },
): 'enter' | Skipped | null {
  if (!isElsewhere(machine, paths, folder)) return null;
  const leftOut = (what: string) => ({
    path: link,
    reason: `a symlink to ${what}, which is checked only if it is named too`,
  });
  const holder = machine.locate(link.slice(0, link.lastIndexOf('/')) || '/').path;
  if ([holder, ...paths].some((path) => isWithin(folder, path)))
    return leftOut('a folder above it');
  if (predates(machine, 'linked-folders') && machine.readFolder(folder).state === 'unseen')
    return leftOut('a folder elsewhere');
  if (isAmongCode(top, link)) return 'enter';
  const first = firstPathsUnder(machine, paths, folder);
  if (first.length <= MOST_ENTRIES) return 'enter';
  if (!first.some((path) => NAMED_AS_CODE.test(path)))
    return leftOut('a large folder that shows no sign of programs or libraries');
  const reason = `it is a symlink to ${folder}, a large folder with programs or libraries in it`;
  return skippedAs(link, unseenAt('not-understood', link, reason, 'Name that folder too.'));
}

/** Whether a scan goes through this symlink, as it does to a `bin` or `lib` on another disk. */
export function isLinkedPart(
  machine: Machine,
  paths: string[],
  top: string,
  link: string,
): boolean {
  if (!isAmongCode(top, link)) return false;
  const { kind, path: folder } = machine.locate(link);
  return kind === 'directory' && choiceAtLink(machine, paths, { top, link, folder }) === 'enter';
}

/** As `filesUnder`, and the files of the linked folders that are part of it. */
export function* filesOfPrefix(machine: Machine, top: string): Generator<FoundFile | Skipped> {
  const entered = [top];
  const spellings = [top];
  const list = (folder: string) => machine.children(machine.locate(folder).path);
  for (const spelling of spellings) {
    for (const step of walkTree(spelling, list)) {
      if (leftoverAt(step.path, (path) => machine.locate(path).kind === 'file')) continue;
      if ('reason' in step) {
        yield step;
        continue;
      }
      const found = machine.locate(step.path);
      const hidden = unseenFile(step.path, found) ?? lostPartAt(machine, entered, step.path);
      if (hidden) yield hidden;
      if (found.kind === 'file') yield { ...found, foundAt: step.path };
      if (found.kind !== 'directory') continue;
      const choice = choiceAtLink(machine, entered, { top, link: step.path, folder: found.path });
      if (choice === 'enter') {
        entered.push(found.path);
        spellings.push(step.path);
      } else if (choice) yield choice;
    }
  }
}
