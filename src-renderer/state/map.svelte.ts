// The map of the open folders, and the programs in them that are worth opening.
import { defaultColouring, type MapScene } from '../../src-main/report/svg/map/scene.ts';
import { rankedPrograms, standsOut } from '../../src-main/report/svg/map/summary.ts';
import { isAllAbout } from './findings.ts';
import { install, installSetting } from './install.svelte.ts';
import { layout } from './layout.svelte.ts';
import { place } from './place.svelte.ts';
import { NOWHERE } from './place.ts';
import { Query } from './query.svelte.ts';
import { same } from './same.ts';
import { search } from './search.svelte.ts';
import { openProgram } from './select.ts';
import { selected } from './selected.svelte.ts';
import { workspace } from './workspace.svelte.ts';

class InstallMapState {
  readonly query = new Query('index.map', () =>
    place.subject.kind === 'install' && workspace.roots.length > 0
      ? { target: workspace.target }
      : null,
  );
  /** The last answer stays while a scan adds to it, but not once other folders are open. */
  readonly value = $derived(
    same(this.query.value?.roots, workspace.roots) ? this.query.value : null,
  );
  readonly programs = $derived(this.value ? rankedPrograms(this.value, install.check.result) : []);

  /** The selected program, or else the first in rank. */
  readonly #program = $derived(
    (this.programs.find(({ path }) => path === selected.idOf('file')) ?? this.programs[0])?.path ??
      '',
  );

  // Each option is derived apart, so that a new selection does not paint the map again.
  readonly #usual = $derived(this.value ? defaultColouring(this.value) : 'contents');
  /** A search colours the map while it lasts. */
  readonly #colouring = $derived(search.pattern ? 'defines' : (place.now.colouring ?? this.#usual));
  readonly #about = $derived(this.#colouring === 'loads' ? this.#program : search.pattern);
  readonly #focus = $derived(place.now.mapFocus);
  readonly options = $derived({
    colouring: this.#colouring,
    about: this.#about,
    focus: this.#focus,
  });

  #asks(colouring: MapScene['colouring']): boolean {
    return (
      place.subject.view === 'map' &&
      this.options.colouring === colouring &&
      this.options.about !== ''
    );
  }

  readonly definers = new Query('index.definers', () =>
    this.#asks('defines') ? { pattern: this.options.about } : null,
  );
  readonly loaded = new Query('process.outline', () =>
    this.#asks('loads') ? { spec: { program: this.options.about, ...installSetting() } } : null,
  );

  readonly scene: MapScene | null = $derived(
    this.value && {
      ...this.options,
      map: this.value,
      report: install.check.result,
      marked:
        this.definers.fresh?.paths ?? this.loaded.fresh?.objects.map(({ path }) => path) ?? [],
    },
  );

  /** The user's own program, if it is the only one that stands out in a folder that was just opened. */
  openOnlyProgram(): void {
    const { isNew, opened, ticket } = place.now;
    if (!isNew) return;
    const isUntouched =
      same(place.now, { ...NOWHERE, isNew, opened, ticket }) && !layout.menu && !layout.dialog;
    const isKnown = !workspace.scanning && install.check.result !== null && this.query.isSettled;
    if (isUntouched && !isKnown) return;
    const [only, another] = this.programs.filter(standsOut);
    const report = install.check.result;
    const hidesNothing = only && report && isAllAbout(report, only.path);
    // Navigating while Svelte is still rendering can leave some panes showing the old place.
    queueMicrotask(() => {
      place.go({ isNew: false }, 'replace');
      if (isUntouched && hidesNothing && only.isOwn && !another) openProgram(only.path);
    });
  }
}

/** Its queries live as long as the page does. */
export let map: InstallMapState;
$effect.root(() => {
  map = new InstallMapState();
  $effect(() => map.openOnlyProgram());
  $effect(() => {
    if (map.query.value?.isGrowing) map.query.askAgain();
  });
});
