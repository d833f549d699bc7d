<script lang="ts">
  import type { Name } from '../../../src-main/report/data/process.ts';

  const { symbol }: { symbol: Name } = $props();
</script>

<h2 class="mono" title={symbol.readable}>{symbol.readable}</h2>
{#if symbol.name !== symbol.readable}<p class="mono muted" title={symbol.name}>
    {symbol.name}
  </p>{/if}

<style>
  h2 {
    font-size: 13px;
  }

  /* Template names run to thousands of characters. */
  h2,
  p {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 5;
    line-clamp: 5;
  }
</style>
