<script lang="ts">
  import type { Name } from '../../../src-main/report/data/process.ts';

  const { symbol }: { symbol: Name } = $props();

  const LONG_NAME = 150;
  let isWhole = $derived.by(() => {
    void symbol.name;
    return false;
  });
</script>

<h2 class={['mono', { clamped: !isWhole }]}>{symbol.readable}</h2>
{#if symbol.name !== symbol.readable}<p class={['mono muted', { clamped: !isWhole }]}>
    {symbol.name}
  </p>{/if}
{#if !isWhole && Math.max(symbol.name.length, symbol.readable.length) > LONG_NAME}
  <button class="link" onclick={() => (isWhole = true)}>Show the whole name</button>
{/if}

<style>
  h2 {
    font-size: 13px;
  }

  /* Template names run to thousands of characters. */
  .clamped {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
