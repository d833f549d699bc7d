import * as v from 'valibot';
import { OpenedSchema } from '../../src-main/app/protocol/opened.ts';
import { EnvironmentSchema } from '../../src-main/model/environment.ts';
import { LinkChoiceSchema } from '../../src-main/model/link-command.ts';
import { TrialSchema } from './trial.ts';

const SelectionSchema = v.object({
  /** `opening` stands for the worst finding, until the user chooses something. */
  kind: v.picklist(['opening', 'finding', 'library', 'missing', 'file', 'name', 'kernel']),
  /** A path or a name, never a number, so that it survives a change of order. */
  id: v.string(),
});

const PlaceSchema = v.object({
  /** Null until the workspace has said what it started with. */
  opened: v.nullable(OpenedSchema),
  program: v.nullable(v.string()),
  view: v.picklist([
    'graph',
    'contested',
    'device',
    'findings',
    'requires',
    'users',
    'links',
    'compare',
  ]),
  /** The link that the `links` view shows; with a `program`, the link that would make it. */
  link: v.optional(LinkChoiceSchema),
  selection: v.nullable(SelectionSchema),
  /** Null for the one that the process suggests. */
  lens: v.nullable(v.string()),
  trace: v.nullable(v.string()),
  trial: v.nullable(TrialSchema),
  compareWith: v.nullable(v.string()),
  /** The library that the `users` view asks about. */
  needed: v.optional(v.string(), ''),
  /** The other side's variables, when the program is compared with itself. */
  compareUnder: v.optional(v.partial(EnvironmentSchema)),
  search: v.object({
    text: v.string(),
    wholeIndex: v.boolean(),
    /** A search looks at every name, unless a lens is chosen while it is under way. */
    withinLens: v.boolean(),
  }),
  /** Ids of the graph's folds that the user toggled. */
  toggledFolds: v.array(v.string()),
  allNeeds: v.boolean(),
  /** Libraries lined up by the user, in a folder with no program. */
  handMadeOrder: v.array(v.string()),
});

const HashSchema = v.pipe(v.string(), v.parseJson(), PlaceSchema);

export type Place = v.InferOutput<typeof PlaceSchema>;
export type Selection = v.InferOutput<typeof SelectionSchema>;
export type View = Place['view'];

export const NO_SEARCH: Place['search'] = { text: '', wholeIndex: false, withinLens: false };

/** Where a program opens. */
export const START: Omit<Place, 'opened' | 'handMadeOrder' | 'allNeeds'> = {
  program: null,
  view: 'graph',
  selection: { kind: 'opening', id: '' },
  lens: null,
  trace: null,
  trial: null,
  compareWith: null,
  link: undefined,
  needed: '',
  compareUnder: undefined,
  search: NO_SEARCH,
  toggledFolds: [],
};

export const NOWHERE: Place = { ...START, opened: null, handMadeOrder: [], allNeeds: false };

function readHash(): Place | null {
  const text = new URLSearchParams(location.hash.slice(1)).get('at');
  const parsed = v.safeParse(HashSchema, text);
  return parsed.success ? parsed.output : null;
}

/** Where the user is. It lives in the URL hash, so Back, Forward and reload all work. */
class Navigation {
  now = $state.raw<Place>(readHash() ?? NOWHERE);

  /** Entries that we pushed are marked, so that Back never offers to leave the page. */
  canGoBack = $state(history.state === true);

  constructor() {
    addEventListener('popstate', ({ state }) => {
      this.now = readHash() ?? NOWHERE;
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
