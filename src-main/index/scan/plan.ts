import { cached } from '../../base/collections.ts';
import type { Alias, IndexWriter, KnownPath } from '../store/writer.ts';
import type { FoundFile } from './survey.ts';

/** All the names of one file. */
export type Names = [FoundFile, ...FoundFile[]];

export interface Plan {
  toRead: Names[];
  /** New names of files that the index holds already. */
  added: KnownPath[];
  gone: Alias[];
  /** How many ELF files and archives need no reading. */
  unchanged: number;
}

function byFile(found: FoundFile[]): Names[] {
  const files = new Map<string, Names>();
  for (const name of found) {
    const names = files.get(name.identity);
    if (names) names.push(name);
    else files.set(name.identity, [name]);
  }
  return [...files.values()];
}

/** Most scans find every path as it was, and need not group the paths by file. */
function nothingToDo(rows: Iterable<KnownPath>): Plan {
  const binaries = new Set<number>();
  for (const { isBinary, content } of rows) if (isBinary) binaries.add(content);
  return { toRead: [], added: [], gone: [], unchanged: binaries.size };
}

/** Compares a walk of `roots` with the index. */
export function planScan(writer: IndexWriter, roots: string[], found: FoundFile[]): Plan {
  const known = new Map(writer.knownPaths(roots).map((row) => [row.path, row]));
  const currentRow = ({ path, realPath, stamp }: FoundFile) => {
    const row = known.get(path);
    return row?.stamp === stamp && row.realPath === realPath ? row : undefined;
  };

  const unknown = found.filter((name) => !currentRow(name));
  if (unknown.length === 0 && found.length === known.size) return nothingToDo(known.values());

  // A file may have been indexed under another of its names, from another folder.
  const byStamp = new Map<string, KnownPath[]>();
  for (const row of writer.knownStamps(unknown.map(({ stamp }) => stamp))) {
    cached(byStamp, row.stamp, () => []).push(row);
  }
  const otherRow = ({ stamp, realPath, isHardLinked }: FoundFile) =>
    byStamp.get(stamp)?.find((row) => isHardLinked || row.realPath === realPath);

  const plan: Plan = { toRead: [], added: [], gone: [], unchanged: 0 };
  for (const names of byFile(found)) {
    const row = names.map(currentRow).find(Boolean) ?? names.map(otherRow).find(Boolean);
    if (!row) {
      plan.toRead.push(names);
      continue;
    }
    plan.unchanged += row.isBinary;
    const unlisted = names.filter((name) => currentRow(name)?.content !== row.content);
    for (const { path, realPath } of unlisted) plan.added.push({ ...row, path, realPath });
  }
  for (const { path } of found) known.delete(path);
  return { ...plan, gone: [...known.values()] };
}
