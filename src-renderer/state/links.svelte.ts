// The link that is on show, of a build that is open, and the trial on top of it.
import type { LinkChoice, LinkEdit } from '../../src-main/model/link-command.ts';
import { inspection } from './inspection.svelte.ts';
import { layout } from './layout.svelte.ts';
import { START, place } from './place.svelte.ts';
import { Query } from './query.svelte.ts';
import { workspace } from './workspace.svelte.ts';

class Links {
  readonly isShown = $derived(inspection.program === null && place.now.view === 'links');
  readonly list = new Query('link.list', () => (this.isShown ? {} : null));
  readonly choice: LinkChoice | null = $derived.by(() => {
    const [first] = this.list.value ?? [];
    return place.now.link ?? (first ? { path: first.path, index: first.index, edits: [] } : null);
  });
  readonly #request = $derived(
    this.isShown && this.choice
      ? { choice: this.choice, environment: workspace.environment }
      : null,
  );
  readonly query = new Query('link.view', () => this.#request);
  /** The last line stays while the next is on its way, so that its pieces keep the focus. */
  readonly view = $derived(this.query.failure ? null : this.query.value);

  readonly finding = $derived.by(() => {
    const { selection } = place.now;
    const findings = this.view?.findings ?? [];
    if (selection?.kind === 'opening')
      return findings.find(({ severity }) => severity !== 'note') ?? null;
    return findings.find(({ id }) => id === inspection.selected('finding')) ?? null;
  });
  readonly traced = $derived(
    this.isShown ? (place.now.trace ?? this.finding?.symbols[0] ?? null) : null,
  );
  readonly trace = new Query('link.trace', () =>
    this.#request && this.traced !== null ? { ...this.#request, symbol: this.traced } : null,
  );

  show(link: LinkChoice): void {
    place.go({ ...START, view: 'links', link });
  }

  /** A moved piece keeps the trace, which is how the user sees what the move did. */
  edit(edit: LinkEdit): void {
    if (!this.choice) return;
    const link = { ...this.choice, edits: [...this.choice.edits, edit] };
    place.go({
      ...START,
      view: 'links',
      link,
      trace: edit.kind === 'move' ? place.now.trace : null,
    });
  }

  traceSymbol(trace: string): void {
    layout.editEnvironment(false);
    place.go({ selection: null, trace });
  }

  /** The graph and all the rest, for the program that the link would make. */
  showOutput(): void {
    if (this.choice && this.view)
      place.go({ ...START, program: this.view.output, link: this.choice });
  }
}

/** Its queries live as long as the page does. */
export let links: Links;
$effect.root(() => {
  links = new Links();
});
