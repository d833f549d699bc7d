<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';
  import IconButton from './IconButton.svelte';
  import PathText from './PathText.svelte';

  interface Props {
    label: string;
    items: string[];
    removable: (item: string) => boolean;
    onchange: (items: string[]) => void;
    /** Put after an item's name. */
    mark?: Snippet<[string]>;
  }

  const { label, items, removable, onchange, mark }: Props = $props();

  const rows: HTMLElement[] = $state([]);
  let dragged = $state<number | null>(null);
  let over = $state<number | null>(null);

  function move(from: number, to: number): void {
    const item = items[from];
    if (item === undefined || to === from || to < 0 || to >= items.length) return;
    onchange(items.toSpliced(from, 1).toSpliced(to, 0, item));
    rows[to]?.querySelector('button')?.focus();
  }

  function onkeydown(event: KeyboardEvent, index: number): void {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    const to = index + (event.key === 'ArrowUp' ? -1 : 1);
    if (event.altKey) move(index, to);
    else rows[to]?.querySelector('button')?.focus();
  }

  function ondragover(event: DragEvent, index: number): void {
    if (dragged === null) return;
    event.preventDefault();
    over = index;
  }
</script>

{#if items.length > 0}
  <ol aria-label={label}>
    {#each items as item, index (index)}
      <li
        class={[
          'row',
          {
            before: over === index && dragged !== null && index < dragged,
            after: over === index && dragged !== null && index > dragged,
          },
        ]}
        draggable="true"
        bind:this={rows[index]}
        ondragstart={() => (dragged = index)}
        ondragend={() => (dragged = over = null)}
        ondragover={(event) => ondragover(event, index)}
        ondrop={() => dragged !== null && move(dragged, index)}
      >
        <button
          class="tool muted grip"
          aria-label="Move {item}"
          title="Drag, or press Alt+↑ or Alt+↓"
          onkeydown={(event) => onkeydown(event, index)}
        >
          <Icon name="grip" />
        </button>
        <span class="grow">
          {#if item === '' || item === '.'}<span class="muted">
              the current folder
            </span>{:else}<PathText path={item} />{/if}
        </span>
        {@render mark?.(item)}
        {#if index > 0}
          <IconButton
            icon="up"
            label="Move {item} up"
            tabindex={-1}
            onclick={() => move(index, index - 1)}
          />
        {/if}
        {#if removable(item)}
          <IconButton
            icon="close"
            label="Remove {item}"
            onclick={() => onchange(items.toSpliced(index, 1))}
          />
        {/if}
      </li>
    {/each}
  </ol>
{/if}

<style>
  ol {
    flex: none;
    max-height: 284px;
    overflow: auto;
    border: 1px solid var(--rule);
    border-radius: 6px;
  }

  li {
    gap: 0;
    cursor: grab;
  }

  li + li {
    border-top: 1px solid var(--rule);
  }

  .grip {
    cursor: inherit;
  }

  .before {
    box-shadow: 0 -2px var(--wins);
  }

  .after {
    box-shadow: 0 2px var(--wins);
  }
</style>
