import type { ProcessSpec } from '../../src-main/model/environment.ts';
import type { Finding } from '../../src-main/model/finding.ts';
import type { ObjectNumber, ObjectView } from '../../src-main/report/data/process.ts';
import { same } from './api.ts';
import { findingId, symbolOf } from './findings.ts';
import { place } from './place.svelte.ts';
import { Query } from './query.svelte.ts';
import { workspace } from './workspace.svelte.ts';

/** The process at the current place, and all that follows from the selection in it. */
class Inspection {
  readonly environment = $derived(place.now.environment ?? workspace.baseline);
  readonly isWhatIf = $derived(!same(this.environment, workspace.baseline));
  readonly program = $derived(workspace.roots.length > 0 ? place.now.program : null);
  readonly spec: ProcessSpec | null = $derived(
    this.program === null
      ? null
      : { program: this.program, environment: this.environment, target: workspace.target },
  );

  readonly load = new Query('process.load', () => this.spec && { spec: this.spec });
  /** The last picture of this program stays while another environment loads, or fails to. */
  readonly process = $derived(
    this.load.answer?.request.spec.program === this.program ? this.load.value : null,
  );
  /** The file is no program or library, though its symbols and device code may be indexed. */
  readonly isUnloadable = $derived(!this.process && this.load.failure !== null);
  readonly objects = $derived(this.process?.objects ?? []);
  readonly findings = $derived(this.process?.report.findings ?? []);

  readonly finding: Finding | null = $derived.by(() => {
    const { selection } = place.now;
    if (selection?.kind === 'opening') {
      return this.findings.find(({ severity }) => severity !== 'note') ?? null;
    }
    if (selection?.kind !== 'finding') return null;
    return this.findings.find((finding) => findingId(finding) === selection.id) ?? null;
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

  /** Ids of the graph's folds that the user toggled; each program starts with none. */
  toggledFolds: string[] = $derived.by(() => {
    void this.program;
    return [];
  });

  /** A request about the process on show, or null while there is none. */
  about<T extends object>(fields: T): (T & { spec: ProcessSpec }) | null {
    return this.process && { spec: this.process.spec, ...fields };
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
