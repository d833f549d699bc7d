import * as v from 'valibot';
import { EnvironmentSchema } from '../../src-main/model/environment.ts';

const SelectionSchema = v.object({
  /** `opening` stands for the worst finding, until the user chooses something. */
  kind: v.picklist(['opening', 'finding', 'library', 'missing', 'file', 'name', 'kernel']),
  /** A path or a name, never a number, so that it survives a change of order. */
  id: v.string(),
});

const PlaceSchema = v.object({
  program: v.nullable(v.string()),
  view: v.picklist(['graph', 'contested', 'device', 'compare']),
  selection: v.nullable(SelectionSchema),
  /** Null for the one that the process suggests. */
  lens: v.nullable(v.string()),
  trace: v.nullable(v.string()),
  /** Null for the folder's own. */
  environment: v.nullable(EnvironmentSchema),
  compareWith: v.nullable(v.string()),
});

const HashSchema = v.pipe(v.string(), v.parseJson(), PlaceSchema);

export type Place = v.InferOutput<typeof PlaceSchema>;
export type Selection = v.InferOutput<typeof SelectionSchema>;
export type View = Place['view'];

export const START: Place = {
  program: null,
  view: 'graph',
  selection: { kind: 'opening', id: '' },
  lens: null,
  trace: null,
  environment: null,
  compareWith: null,
};

function readHash(): Place | null {
  const text = new URLSearchParams(location.hash.slice(1)).get('at');
  const parsed = v.safeParse(HashSchema, text);
  return parsed.success ? parsed.output : null;
}

/** Where the user is. It lives in the URL hash, so Back, Forward and reload all work. */
class Navigation {
  readonly restored = readHash() !== null;
  now = $state.raw<Place>(readHash() ?? START);

  /** Entries that we pushed are marked, so that Back never offers to leave the page. */
  canGoBack = $state(history.state === true);

  constructor() {
    addEventListener('popstate', ({ state }) => {
      this.now = readHash() ?? START;
      this.canGoBack = state === true;
    });
  }

  /** `replace` is for steps too small to go back through, such as arrow keys in a list. */
  go(changes: Partial<Place>, history: 'push' | 'replace' = 'push'): void {
    const next = { ...this.now, ...changes };
    const at = JSON.stringify(next);
    if (at === JSON.stringify(this.now)) return;
    this.now = next;
    this.canGoBack ||= history === 'push';
    window.history[`${history}State`](this.canGoBack, '', `#at=${encodeURIComponent(at)}`);
  }
}

export const place = new Navigation();
