<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';

  /** The first few of a list, and a button for more. */
  interface Props {
    items: readonly T[];
    most: number;
    each: Snippet<[T, number]>;
  }

  const { items, most, each }: Props = $props();

  const STEP = 100;
  let limit = $derived(items.length <= most + 1 ? items.length : most);
  const left = $derived((items.length - limit).toLocaleString('en-US'));
</script>

{#each items.slice(0, limit) as item, index (index)}
  {@render each(item, index)}
{/each}
{#if limit < items.length}
  <button class="link" onclick={() => (limit += STEP)}> {left} more…</button>
{/if}

<style>
  button {
    min-height: 24px;
  }
</style>
