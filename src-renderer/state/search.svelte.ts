import { layout } from './layout.svelte.ts';

/** The search field, whose results fill the drawer. */
class Search {
  text = $state('');
  wholeIndex = $state(false);
  /** A search looks at every name, unless a lens is chosen while it is under way. */
  withinLens = $state(false);
  /** Enter or Down in the field, for the results to act on once they have arrived. */
  request = $state<'open-first' | 'focus' | null>(null);
  field = $state.raw<HTMLInputElement | null>(null);
  readonly pattern = $derived(this.text.trim());

  type(text: string): void {
    this.text = text;
    this.request = null;
    if (this.pattern === '') return this.clear(text);
    layout.showDrawer('symbols');
  }

  clear(text = ''): void {
    this.text = text;
    this.wholeIndex = false;
    this.withinLens = false;
  }

  focus(): void {
    this.field?.focus();
    this.field?.select();
  }
}

export const search = new Search();
