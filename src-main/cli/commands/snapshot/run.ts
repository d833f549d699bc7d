import { InputError } from '../../../base/errors.ts';
import { byteSize, counted } from '../../../base/text.ts';
import { takeSnapshot } from '../../../snapshot/take.ts';
import type { ProcessOptions } from '../../options.ts';
import { printJson, printLines } from '../../output.ts';
import { progressBar } from '../../progress.ts';
import { openSession } from '../../session.ts';

export async function run(paths: string[], options: ProcessOptions & { output: string }) {
  const { output } = options;
  if (options.snapshot !== undefined) {
    throw new InputError(options.snapshot, 'a snapshot is taken of files, not of another snapshot');
  }
  const { session, environment, target } = await openSession(options, { withIndex: false });
  const bar = await progressBar('Scanning');
  const request = { paths, output, machine: session.machine, environment, target };
  const result = await takeSnapshot(request, { onProgress: bar?.update }).finally(bar?.stop);
  if (options.json) return printJson({ snapshot: output, ...result });
  const { files, symbols, bytes, skipped } = result;
  printLines([
    ...skipped.map(({ path, reason }) => `skipped ${path}: ${reason}`),
    `${output}: ${counted(symbols, 'symbol')} of ${counted(files, 'file')} in ${byteSize(bytes)}`,
    'It holds paths, symbol and kernel names and the LD_* settings, but no code or data.',
  ]);
}
