import { MediaQuery } from 'svelte/reactivity';
import { innerHeight } from 'svelte/reactivity/window';
import { printable } from '../../src-main/base/text.ts';
import type GraphView from '../graph/GraphView.svelte';

type DrawerTab = 'symbols' | 'findings';
type Dialog = 'help' | 'skipped' | 'open' | 'add' | 'explain' | 'pid';
export type MenuName = 'open' | 'program' | 'target' | 'compare' | 'add-library';

export type PaneName = 'order' | 'view' | 'drawer' | 'inspector';

const DRAWER_SHARE = 0.27;
const DRAWER_BARS_PX = 58;
const ROW_PX = 24;

const narrow = new MediaQuery('max-width: 1099px');
const cramped = new MediaQuery('(max-width: 799px), (max-height: 479px)');
const huge = new MediaQuery('min-width: 2600px');
const wide = new MediaQuery('min-width: 1700px');

function suitableInspectorWidth(): number {
  if (narrow.current) return 300;
  if (huge.current) return 640;
  return wide.current ? 480 : 380;
}

/** The drawer's two bars, and whole rows of its list. */
function suitableDrawerHeight(): number {
  const rows = Math.floor(((innerHeight.current ?? 0) * DRAWER_SHARE - DRAWER_BARS_PX) / ROW_PX);
  return DRAWER_BARS_PX + Math.max(4, rows) * ROW_PX;
}

/** How the window is arranged. None of it is history. */
class Layout {
  // These four suit the size of the window, until the user says otherwise.
  orderWidth = $derived(huge.current ? 420 : wide.current ? 320 : 250);
  inspectorWidth = $derived(suitableInspectorWidth());
  drawerHeight = $derived(suitableDrawerHeight());
  orderOpen = $derived(!narrow.current);

  /** In a small window, or at a large zoom, there is room for one pane at a time. */
  readonly showsOnePane = $derived(cramped.current);
  onlyPane = $state<PaneName>('view');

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
    this.onlyPane = 'inspector';
  }

  showDrawer(tab: DrawerTab): void {
    this.drawerTab = tab;
    this.drawerOpen = true;
    this.onlyPane = 'drawer';
  }

  spell({ name, readable }: { name: string; readable: string }): string {
    return printable(this.mangled ? name : readable);
  }
}

export const layout = new Layout();
