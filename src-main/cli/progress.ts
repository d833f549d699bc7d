import type { InstallProgress } from '../model/install.ts';
import { stopWaiting } from './waiting.ts';

/** A bar on stderr, if that is a terminal. It leaves nothing behind once stopped. */
export async function progressBar(label: string) {
  if (!process.stderr.isTTY) return undefined;
  const { SingleBar } = (await import('cli-progress')).default;
  const format = `${label} {bar} {value}/{total} files`;
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, barsize: 30 });
  return {
    update({ filesDone, filesTotal }: InstallProgress): void {
      stopWaiting();
      if (!bar.isActive) bar.start(filesTotal, filesDone);
      bar.setTotal(filesTotal);
      bar.update(filesDone);
    },
    stop: () => bar.stop(),
  };
}
