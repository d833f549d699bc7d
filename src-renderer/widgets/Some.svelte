<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';

  /** The first few of a list, and a button for more. */
  interface Props {
    items: readonly T[];
    most: number;
    /** How many there are in all, where `items` is only the first of them. */
    total?: number;
    each: Snippet<[T, number]>;
  }

  const { items, most, total = items.length, each }: Props = $props();

  const STEP = 100;
  let limit = $derived(items.length <= most + 1 ? items.length : most);
  const left = $derived((total - Math.min(limit, items.length)).toLocaleString('en-US'));
</script>

{#each items.slice(0, limit) as item, index (index)}
  {@render each(item, index)}
{/each}
{#if limit < items.length}
  <button class="link" onclick={() => (limit += STEP)}> {left} more…</button>
{:else if total > items.length}
  <span class="muted">and {left} more</span>
{/if}

<style>
  button {
    min-height: 24px;
  }
</style>
