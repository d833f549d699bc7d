import { counted } from '../../../base/text.ts';
import { runScan } from '../../../index/scan/run-scan.ts';
import { defaultIndexPath } from '../../../index/store/location.ts';
import { printJson, printLines, remark } from '../../output.ts';
import { progressBar } from '../../progress.ts';

const INTERRUPTED = 130;

export async function run(
  roots: string[],
  options: { db?: string; sysroot?: string; sqlIndex?: boolean; json?: boolean },
): Promise<void> {
  const indexPath = options.db ?? defaultIndexPath();
  const cancel = new AbortController();
  // Not `once`: a Ctrl+C arrives twice, from the terminal and from the launcher.
  process.on('SIGINT', () => cancel.abort());
  const bar = await progressBar('Scanning');
  const { cancelled, rebuilt, ...result } = await runScan(
    { roots, indexPath, sysroot: options.sysroot, sqlIndex: options.sqlIndex },
    { signal: cancel.signal, onProgress: bar?.update },
  ).finally(bar?.stop);

  if (rebuilt) remark(`${indexPath}: the index was damaged, and has been rebuilt`);
  if (cancelled) {
    remark('cancelled; what was read is kept, and the next scan goes on from there');
    process.exitCode = INTERRUPTED;
  } else if (options.json) {
    printJson({ ...result, index: indexPath });
  } else {
    const { files, symbols, unchanged, skipped } = result;
    printLines([
      ...skipped.map(({ path, reason }) => `skipped ${path}: ${reason}`),
      `${counted(symbols, 'symbol')} in ${counted(files, 'file')} ` +
        `(${unchanged} unchanged, ${skipped.length} skipped), indexed in ${indexPath}`,
    ]);
  }
}
