import type { DiffReport } from '../../src-main/model/change.ts';
import type { ProcessSpec } from '../../src-main/model/environment.ts';
import { call } from './api.ts';
import { isUnchanged } from './format.ts';
import { inspection } from './inspection.svelte.ts';
import { messages } from './messages.svelte.ts';
import { place } from './place.svelte.ts';
import { same } from './same.ts';
import { workspace } from './workspace.svelte.ts';

/** Reads the files again, and keeps what that changed in the real build. */
class Refresh {
  isUnderWay = $state(false);
  #last = $state.raw<{ spec: ProcessSpec; reading: string; diff: DiffReport } | null>(null);

  /** Null once it is no longer about what is on show. */
  readonly changes = $derived.by(() => {
    const last = this.#last;
    const holds = last?.reading === workspace.reading && same(last.spec, inspection.realSpec);
    return holds ? last.diff : null;
  });

  async run(): Promise<void> {
    if (this.isUnderWay) return;
    this.isUnderWay = true;
    const [spec, earlier] = [inspection.realSpec, this.changes];
    const reply = await call('workspace.refresh', { spec });
    if (!reply.ok) messages.escalate(reply.failure);
    if (place.now.trial?.isFix) place.go({ trial: null });
    await workspace.catchUp();
    // A second Refresh that finds nothing new must not take away what the first one found.
    const found = reply.ok ? reply.value : null;
    const diff = found && isUnchanged(found) ? (earlier ?? found) : found;
    this.#last = spec && diff && { spec, reading: workspace.reading, diff };
    this.isUnderWay = false;
  }

  dismiss(): void {
    this.#last = null;
  }
}

export const refresh = new Refresh();
