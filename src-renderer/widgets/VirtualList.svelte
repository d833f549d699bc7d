<script lang="ts" generics="T">
  import { untrack, type Snippet } from 'svelte';
  import type { Rows } from '../state/pages.svelte.ts';
  import { positions } from '../state/positions.svelte.ts';
  import { keptScroll } from './kept.ts';

  interface Props {
    label: string;
    rows: Rows<T>;
    /** Gets the item and its neighbours, so that a shortened name stays distinct from theirs. */
    row: Snippet<[T, T[]]>;
    isSelected?: (item: T) => boolean;
    onpick: (item: T) => void;
    /** Makes the selection follow the arrow keys. */
    onmove?: (item: T) => void;
    /** A row to bring into view, when the selection was made in another pane. */
    reveal?: number;
    /** Shrinks the list to its rows, up to this many. Without it, the list fills its parent. */
    mostRows?: number;
  }

  const { label, rows, row, isSelected, onpick, onmove, reveal, mostRows }: Props = $props();

  const ROW_PX = 24;
  const SPARE_ROWS = 4;
  /** Browsers cap an element's height. Past this, a pixel of scrolling stands for several. */
  const TALLEST_PX = 8_000_000;

  const id = $props.id();
  let box: HTMLElement;
  let height = $state(0);
  let scrollTop = $state(0);
  let cursor = $state(0);

  const fullHeight = $derived(rows.total * ROW_PX);
  const scale = $derived(
    fullHeight > TALLEST_PX ? (fullHeight - height) / (TALLEST_PX - height) : 1,
  );
  const top = $derived(scrollTop * scale);
  const first = $derived(Math.max(0, Math.floor(top / ROW_PX) - SPARE_ROWS));
  const end = $derived(Math.min(rows.total, Math.ceil((top + height) / ROW_PX) + SPARE_ROWS));
  const shown = $derived(Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i));
  const key = $derived(rows.key);

  $effect(() => rows.need?.(first, end));

  $effect(() => {
    void key;
    cursor = 0;
    scrollTop = box.scrollTop;
  });

  $effect(() => {
    if (reveal === undefined || reveal < 0 || height === 0) return;
    untrack(() => {
      if (positions.isAsLeft && positions.of(label, key)) cursor = reveal;
      else moveTo(reveal);
    });
  });

  export function focus(): void {
    box.focus();
  }

  function around(index: number): T[] {
    return [-2, -1, 1, 2].flatMap((step) =>
      index + step < 0 ? [] : (rows.at(index + step) ?? []),
    );
  }

  function moveTo(index: number): void {
    cursor = Math.max(0, Math.min(rows.total - 1, index));
    const rowTop = cursor * ROW_PX;
    const wanted = Math.min(rowTop, Math.max(top, rowTop + ROW_PX - height));
    // Setting it would make the browser lay out the whole page at once.
    if (wanted === top) return;
    box.scrollTop = wanted / scale;
    scrollTop = box.scrollTop;
  }

  function act(action: ((item: T) => void) | undefined): void {
    const item = rows.at(cursor);
    if (item !== undefined) action?.(item);
  }

  function onkeydown(event: KeyboardEvent): void {
    const page = Math.floor(height / ROW_PX);
    const steps: Record<string, number | undefined> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key];
    if (step === undefined && event.key !== 'Enter') return;
    event.preventDefault();
    if (step !== undefined) moveTo(cursor + step);
    act(step === undefined ? onpick : onmove);
  }

  function onclick({ target }: MouseEvent): void {
    const option = target instanceof Element && target.closest('[role=option]');
    if (!option) return;
    cursor = Number(option.ariaPosInSet) - 1;
    act(onpick);
  }
</script>

<div
  class={['list', { fitted: mostRows }]}
  style:height={mostRows ? `${Math.min(mostRows, rows.total) * ROW_PX}px` : null}
  role="listbox"
  tabindex="0"
  aria-label={label}
  aria-activedescendant={shown.includes(cursor) ? `${id}-${cursor}` : undefined}
  bind:this={box}
  {@attach keptScroll(label, key)}
  bind:clientHeight={height}
  onscroll={() => (scrollTop = box.scrollTop)}
  {onkeydown}
  {onclick}
>
  <div class="rows" style:height="{Math.min(fullHeight, TALLEST_PX)}px">
    {#each shown as index (index)}
      {const item = $derived(rows.at(index))}
      <div
        id="{id}-{index}"
        class={['row', { cursor: index === cursor }]}
        style:height="{ROW_PX}px"
        style:top="{index * ROW_PX - top + scrollTop}px"
        role="option"
        aria-selected={item !== undefined && (isSelected?.(item) ?? false)}
        aria-posinset={index + 1}
        aria-setsize={rows.total}
      >
        {#if item === undefined}
          <span class="muted">…</span>
        {:else}
          {@render row(item, around(index))}
        {/if}
      </div>
    {/each}
  </div>
</div>

<style>
  .list {
    flex: 1;
    min-width: 0;
    min-height: 0;
    overflow: hidden auto;
    outline: none;
  }

  .fitted {
    flex: none;
  }

  .rows {
    position: relative;
    overflow: hidden;
  }

  .row {
    position: absolute;
    inset-inline: 0;
    padding: 0 10px;
    white-space: nowrap;
    cursor: pointer;
    user-select: none;
  }

  .row:hover {
    background: var(--selection);
  }

  .row[aria-selected='true'] {
    background: var(--wins-tint);
    box-shadow: inset 2px 0 var(--wins);
  }

  .list:focus-visible .cursor {
    outline: 2px solid var(--wins);
    outline-offset: -2px;
  }
</style>
