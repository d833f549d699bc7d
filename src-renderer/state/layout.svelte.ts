import { MediaQuery } from 'svelte/reactivity';
import type GraphView from '../graph/GraphView.svelte';

type DrawerTab = 'symbols' | 'findings';
type Dialog = 'help' | 'skipped' | 'open' | 'add';
export type MenuName = 'open' | 'program' | 'target' | 'compare' | 'add-library';

const narrow = new MediaQuery('max-width: 1099px');

/** How the window is arranged. None of it is history. */
class Layout {
  orderWidth = $state(250);
  inspectorWidth = $state(Math.max(380, Math.round(innerWidth * 0.25)));
  drawerHeight = $state(Math.round(innerHeight * 0.27));
  /** Follows the window's width, until the user says otherwise. */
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
    return this.mangled ? name : readable;
  }
}

export const layout = new Layout();
