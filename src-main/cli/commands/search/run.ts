import fs from 'node:fs';
import { distinct } from '../../../base/collections.ts';
import { InputError } from '../../../base/errors.ts';
import { counted } from '../../../base/text.ts';
import { incompleteness, unseenAt, type Unseen } from '../../../base/unseen.ts';
import {
  DamagedIndexError,
  IndexError,
  defaultIndexPath,
  discardIndex,
  openIndex,
  type Index,
} from '../../../index/store/index.ts';
import { bestFirst } from '../../../index/store/search.ts';
import type { SinceScan } from '../../../index/store/since-scan.ts';
import { SnapshotReader, isSnapshot } from '../../../index/store/snapshot-file.ts';
import type { Skipped } from '../../../machine/walk.ts';
import type { SearchMatch } from '../../../model/index-rows.ts';
import { incompleteLines } from '../../../report/text/incomplete.ts';
import { setExitCode } from '../../exit-code.ts';
import { jsonText, printLines, remark } from '../../output.ts';
import { progressBar } from '../../progress.ts';
import { stopWaiting } from '../../waiting.ts';

const MATCHES_PER_WRITE = 500;

interface Options {
  db?: string;
  snapshot?: string;
  image?: string;
  limit?: number;
  json?: boolean;
}

/** The files of a snapshot or an image are not on the disks, and have no `sinceScan`. */
type ListedMatch = SearchMatch & { sinceScan?: SinceScan };

const MARKS: Record<SinceScan, string> = {
  same: '',
  changed: '  (changed since the scan)',
  absent: '  (not here now)',
  unknown: '',
};

function lineOf(match: ListedMatch): string {
  const { symbol, readable, path, defined, version, member, table, sinceScan = 'unknown' } = match;
  const role = table === 'kernel' ? 'kernel ' : defined ? 'defines' : 'needs  ';
  const name = version === null ? symbol : `${symbol}@${version}`;
  const place = member === null ? path : `${path}(${member})`;
  return `${role}  ${place}  ${readable === symbol ? name : `${readable}  [${name}]`}${MARKS[sinceScan]}`;
}

/** Waits until the text is taken, so that nothing piles up. False if the reader has gone. */
const write = (text: string) =>
  new Promise<boolean>((done) => process.stdout.write(text, (failure) => done(!failure)));

/** Prints as it finds: a short pattern can match more than fits in memory. */
class MatchPrinter {
  count = 0;
  /** The kernels that could not be read for this search. */
  readonly unseen: Unseen[] = [];
  readonly #options: Options;
  /** The index, if its files are meant to be on this machine's disks. */
  readonly #ofDisks: Index | undefined;
  readonly #listedFiles = new Map<string, SinceScan>();

  constructor(options: Options, ofDisks?: Index) {
    this.#options = options;
    this.#ofDisks = ofDisks;
  }

  async print(index: Index, pattern: string): Promise<void> {
    const { json, limit = Infinity } = this.#options;
    const unfinished = index.unfinishedRoots();
    const gaps = incompleteness([...index.unseen(null), ...this.unseen]);
    setExitCode(gaps);
    let batch: SearchMatch[] = [];
    let truncated = false;
    for (const match of index.matches(pattern, null)) {
      truncated = this.count + batch.length >= limit;
      if (truncated) break;
      if (batch.push(match) < MATCHES_PER_WRITE) continue;
      if (!(await this.#flush(bestFirst(batch, pattern)))) return;
      batch = [];
    }
    if (batch.length > 0 || this.count === 0) await this.#flush(bestFirst(batch, pattern));
    if (json) await write(`],${jsonText({ truncated, unfinished, ...gaps }).slice(1)}\n`);
    else if (truncated) remark(`there are more than these ${limit}`);
    incompleteLines(gaps).forEach(remark);
    if (!json) this.#remarkOnStaleFiles();
  }

  #remarkOnStaleFiles(): void {
    const stale = [...this.#listedFiles.values()].filter((state) => MARKS[state]).length;
    if (stale === 0) return;
    const files = `${stale} of ${counted(this.#listedFiles.size, 'listed file')}`;
    remark(
      `the index is out of date for ${files}, or is another machine's; \`linkscope scan\` renews it`,
    );
  }

  #withStates(matches: SearchMatch[]): ListedMatch[] {
    if (!this.#ofDisks) return matches;
    const files = this.#listedFiles;
    const unasked = distinct(matches.map(({ path }) => path)).filter((path) => !files.has(path));
    for (const [path, state] of this.#ofDisks.sinceScan(unasked)) files.set(path, state);
    return matches.map((match) => ({ ...match, sinceScan: files.get(match.path) }));
  }

  async #flush(matches: SearchMatch[]): Promise<boolean> {
    const batch = this.#withStates(matches);
    const lead = this.count === 0 ? '{"schema":1,"matches":[' : ',';
    this.count += batch.length;
    stopWaiting();
    if (!this.#options.json) printLines(batch.map(lineOf));
    return write(this.#options.json ? lead + jsonText(batch).slice(1, -1) : '');
  }
}

const kernelsUnseen = ({ path, reason }: Skipped) =>
  unseenAt('not-understood', path, `kernels not searched: ${reason}`);

async function readKernelNames(indexPath: string): Promise<Unseen[]> {
  const { indexKernels } = await import('../../../index/scan/kernels.ts');
  const bar = await progressBar('Reading kernel names, once');
  try {
    const unread = await indexKernels(indexPath, null, { onProgress: bar?.update }).finally(
      bar?.stop,
    );
    return unread.map(kernelsUnseen);
  } catch (error) {
    if (!(error instanceof IndexError) || error instanceof DamagedIndexError) throw error;
    return [
      unseenAt(
        'unreadable',
        indexPath,
        `kernels not searched: ${error.reason}`,
        'Scan into an index that you may write, with --db.',
      ),
    ];
  }
}

async function rebuild(indexPath: string, roots: string[]): Promise<void> {
  remark(`${indexPath}: the index is damaged; scanning its folders again`);
  discardIndex(indexPath);
  const { runScan } = await import('../../../index/scan/run-scan.ts');
  await runScan({ roots: roots.filter((root) => fs.existsSync(root)), indexPath }, {});
}

async function printMatches(index: Index, pattern: string, printer: MatchPrinter): Promise<void> {
  await printer.print(index, pattern);
  if (printer.count > 0) return;
  const files = counted(index.totals(null).files, 'indexed file');
  remark(`no name matches ${pattern} in ${files}, as of the last scan`);
}

/** The site's shared index, for a user who has none of their own. */
async function usualIndex(): Promise<string> {
  const own = defaultIndexPath();
  if (fs.existsSync(own)) return own;
  const { siteSettings } = await import('../../../app/site-settings.ts');
  return siteSettings().index ?? own;
}

export async function run(pattern: string, options: Options): Promise<void> {
  if (options.image !== undefined) {
    const { withIndexOf } = await import('./packed-index.ts');
    return withIndexOf(options.image, (index, unread) => {
      const printer = new MatchPrinter(options);
      printer.unseen.push(...unread.map(kernelsUnseen));
      return printMatches(index, pattern, printer);
    });
  }
  const indexPath = options.snapshot ?? options.db ?? (await usualIndex());
  if (options.snapshot !== undefined || isSnapshot(indexPath)) {
    return printMatches(new SnapshotReader(indexPath).index, pattern, new MatchPrinter(options));
  }
  const advice = `run \`linkscope scan DIR\`${options.db ? ' with the same --db' : ''}`;
  if (!fs.existsSync(indexPath)) throw new InputError(indexPath, `no index here; ${advice} first`);
  const index = openIndex(indexPath);
  const printer = new MatchPrinter(options, index);
  const search = async () => {
    if (index.hasUnreadKernels()) printer.unseen.push(...(await readKernelNames(indexPath)));
    await printMatches(index, pattern, printer);
  };
  let roots: string[] = [];
  try {
    roots = index.roots();
    if (roots.length === 0) throw new InputError(indexPath, `empty, or was damaged; ${advice}`);
    await search();
  } catch (error) {
    if (!(error instanceof DamagedIndexError)) throw error;
    await rebuild(indexPath, roots);
    if (roots.length === 0) throw new InputError(indexPath, `the index was damaged; ${advice}`);
    if (printer.count > 0) throw new InputError(indexPath, 'rebuilt in mid-search; search again');
    await search();
  }
}
