import type { ProcessSpec } from '../../src-main/model/environment.ts';
import type { Finding } from '../../src-main/model/finding.ts';
import type { ObjectNumber, ObjectView } from '../../src-main/report/data/process.ts';
import { symbolOf } from './findings.ts';
import { messages } from './messages.svelte.ts';
import { place } from './place.svelte.ts';
import { Query } from './query.svelte.ts';
import { trialOver, underTrial } from './trial.ts';
import { workspace } from './workspace.svelte.ts';

/** The process at the current place, and all that follows from the selection in it. */
class Inspection {
  readonly program = $derived(workspace.roots.length > 0 ? place.now.program : null);
  readonly trial = $derived(trialOver(workspace.environment, place.now.trial));
  /** Yours, with the trial on top. */
  readonly environment = $derived(underTrial(workspace.environment, this.trial));

  /** The real build in your environment: what Refresh compares, and what a report describes. */
  readonly realSpec: ProcessSpec | null = $derived.by(() => {
    const { view, environment, target } = workspace;
    const source = this.program === view?.program ? view.source : undefined;
    const { link } = place.now;
    return this.program === null
      ? null
      : { program: this.program, environment, target, source, link };
  });
  /** What is shown. */
  readonly spec: ProcessSpec | null = $derived(
    this.realSpec && {
      ...this.realSpec,
      environment: this.environment,
    },
  );

  readonly load = new Query('process.outline', () => this.spec && { spec: this.spec });
  /** A large process comes in three steps: its outline, then its findings, then its device code. */
  readonly #checked = new Query('process.check', () =>
    this.load.fresh?.isOutline && this.spec ? { spec: this.spec } : null,
  );
  readonly #whole = new Query('process.load', () =>
    this.#checked.fresh && this.spec ? { spec: this.spec } : null,
  );
  readonly failure = $derived(this.load.failure ?? this.#checked.failure ?? this.#whole.failure);
  /** The last picture of this program stays while the next is on its way, but not if it is refused. */
  readonly process = $derived.by(() => {
    const isRefused = this.load.failure?.kind === 'input' || this.load.failure?.kind === 'refused';
    if (isRefused || this.load.answer?.request.spec.program !== this.program) return null;
    return this.#whole.value ?? this.#checked.value ?? this.load.value;
  });
  /** Whether `process` answers the present question, about the files as they are now. */
  readonly currency = $derived.by(() => {
    const isCutOff = this.failure !== null || messages.failure?.kind === 'disconnected';
    if (isCutOff || workspace.stale.length > 0) return 'stale';
    return this.load.pending || this.process?.isChecked === false ? 'pending' : 'current';
  });
  /** The file is no program or library, though its symbols and device code may be indexed. */
  readonly isUnloadable = $derived(!this.process && this.load.failure !== null);
  readonly objects = $derived(this.process?.objects ?? []);
  readonly labels = $derived(this.objects.map(({ label }) => label));
  readonly findings = $derived(this.process?.report.findings ?? []);

  readonly finding: Finding | null = $derived.by(() => {
    const { selection } = place.now;
    if (selection?.kind === 'opening') {
      return this.findings.find(({ severity }) => severity !== 'note') ?? null;
    }
    if (selection?.kind !== 'finding') return null;
    return this.findings.find((finding) => finding.id === selection.id) ?? null;
  });

  readonly library = $derived(this.objectAt(this.selected('library')));
  readonly missing = $derived(
    this.process?.missing.find(({ name }) => name === this.selected('missing')) ?? null,
  );
  readonly blamed: ObjectNumber[] = $derived(
    this.finding?.objects.flatMap((path) => this.objectAt(path)?.number ?? []) ?? [],
  );

  readonly lensName = $derived(
    place.now.lens ?? this.finding?.lens ?? this.process?.suggestedLens ?? '',
  );
  readonly traced = $derived(place.now.trace ?? symbolOf(this.finding));

  readonly lens = new Query('process.lens', () =>
    this.lensName === '' ? null : this.about({ lens: this.lensName }),
  );
  readonly trace = new Query('process.trace', () =>
    this.traced === null ? null : this.about({ symbol: this.traced }),
  );

  /** A request about the process on show, or null while there is none. */
  about<T extends object>(fields: T): (T & { spec: ProcessSpec }) | null {
    return this.process && this.load.answer?.reading === workspace.reading
      ? { spec: this.process.spec, ...fields }
      : null;
  }

  objectAt(path: string | null): ObjectView | null {
    return this.objects.find((object) => object.path === path) ?? null;
  }

  selected(kind: string): string | null {
    const { selection } = place.now;
    return selection?.kind === kind ? selection.id : null;
  }
}

/** Its queries live as long as the page does. */
export let inspection: Inspection;
$effect.root(() => {
  inspection = new Inspection();
});
