import { counted } from '../../src-main/base/text.ts';
import type { DiffReport } from '../../src-main/model/change.ts';
import type { Environment } from '../../src-main/model/environment.ts';

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

/** A path as seen from the open folder that holds it. Among several folders, it keeps its name. */
export function shortPath(path: string, roots: readonly string[]): string {
  const root = roots.find((folder) => path.startsWith(`${folder}/`));
  if (root === undefined) return path;
  return (roots.length > 1 ? `${baseName(root)}/` : '') + path.slice(root.length + 1);
}

/** Short enough for a toolbar: "2 paths, 1 preload". */
export function environmentLabel(environment: Environment): string {
  const { libraryPath, preload, dlopen, linkOrder, hwcaps } = environment;
  const parts = [
    libraryPath.length > 0 && counted(libraryPath.length, 'path'),
    preload.length > 0 && counted(preload.length, 'preload'),
    dlopen.length > 0 && counted(dlopen.length, 'dlopen'),
    linkOrder.length > 0 && 'reordered',
    hwcaps.length > 0 && 'other CPU',
  ];
  return parts.filter(Boolean).join(', ') || 'as linked';
}

export function isUnchanged({ changes, findings, unknown }: DiffReport): boolean {
  return changes.length + findings.added.length + findings.removed.length + unknown.length === 0;
}

export function findingChanges({ findings: { added, removed } }: DiffReport): string {
  const parts = [
    removed.length > 0 && `${counted(removed.length, 'finding')} fixed.`,
    added.length > 0 && `${counted(added.length, 'new finding')}.`,
  ];
  return parts.filter(Boolean).join(' ');
}

export function winnerChanges({ changes }: DiffReport): string {
  const [first, ...rest] = changes.filter(({ kind }) => kind === 'winner');
  if (!first) return 'No winner changes.';
  return `${first.summary}${rest.length > 0 ? `; and ${counted(rest.length, 'more change')}` : ''}.`;
}
