import { scan } from '../../index/scan/scan.ts';
import type { ScanRequest } from '../../index/scan/types.ts';
import type { Failure, WorkspaceView } from '../protocol/workspace.ts';
import { failureOf } from './failure.ts';

const REPORT_EVERY_MS = 150;

/** At most one scan at a time: a new one cancels the last and waits for it. */
export class BackgroundScan {
  state: WorkspaceView['scan'] = { state: 'idle' };
  failure: Failure | null = null;
  readonly #onChange: () => void;
  #controller = new AbortController();
  #finished: Promise<void> = Promise.resolve();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  start(request: ScanRequest): void {
    const stopped = this.stop();
    const controller = (this.#controller = new AbortController());
    this.failure = null;
    this.state = { state: 'scanning', filesDone: 0, filesTotal: 0, symbols: 0, current: '' };
    this.#finished = stopped.then(() => this.#run(request, controller));
  }

  stop(): Promise<void> {
    this.#controller.abort();
    return this.#finished;
  }

  async #run(request: ScanRequest, controller: AbortController): Promise<void> {
    const isCurrent = () => controller === this.#controller;
    let failure: Failure | null = null;
    // Progress comes in bursts while this thread is busy. The last of a burst is the one to show.
    let report: NodeJS.Timeout | undefined;
    try {
      await scan({
        ...request,
        signal: controller.signal,
        onProgress: (progress) => {
          if (!isCurrent()) return;
          this.state = { state: 'scanning', ...progress };
          report ??= setTimeout(() => {
            report = undefined;
            this.#onChange();
          }, REPORT_EVERY_MS);
        },
      });
    } catch (error) {
      failure = failureOf(error);
    }
    clearTimeout(report);
    if (!isCurrent()) return;
    this.failure = failure;
    this.state = { state: controller.signal.aborted ? 'cancelled' : 'idle' };
    this.#onChange();
  }
}
