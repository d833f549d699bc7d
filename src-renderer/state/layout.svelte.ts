import { MediaQuery } from 'svelte/reactivity';
import { printable } from '../../src-main/base/text.ts';
import type GraphView from '../graph/GraphView.svelte';

type DrawerTab = 'symbols' | 'findings';
type Dialog = 'help' | 'skipped' | 'open' | 'add';
export type MenuName = 'open' | 'program' | 'target' | 'compare' | 'add-library';

const narrow = new MediaQuery('max-width: 1099px');
const wide = new MediaQuery('min-width: 1700px');
const tall = new MediaQuery('min-height: 950px');

function suitableInspectorWidth(): number {
  if (narrow.current) return 300;
  return wide.current ? 480 : 380;
}

/** How the window is arranged. None of it is history. */
class Layout {
  // These four suit the size of the window, until the user says otherwise.
  orderWidth = $derived(wide.current ? 300 : 250);
  inspectorWidth = $derived(suitableInspectorWidth());
  drawerHeight = $derived(tall.current ? 298 : 226);
  orderOpen = $derived(!narrow.current);

  inspectorOpen = $state(true);
  drawerOpen = $state(true);
  drawerTab = $state<DrawerTab>('symbols');
  editingEnvironment = $state(false);
  mangled = $state(false);
  menu = $state<MenuName | null>(null);
  dialog = $state<Dialog | null>(null);
  graph = $state.raw<ReturnType<typeof GraphView> | null>(null);

  editEnvironment(editing: boolean): void {
    this.editingEnvironment = editing;
    this.inspectorOpen = true;
  }

  showDrawer(tab: DrawerTab): void {
    this.drawerTab = tab;
    this.drawerOpen = true;
  }

  spell({ name, readable }: { name: string; readable: string }): string {
    return printable(this.mangled ? name : readable);
  }
}

export const layout = new Layout();
