<script lang="ts">
  import type { Name } from '../../src-main/report/data/process.ts';
  import { layout } from '../state/layout.svelte.ts';
  import { traceSymbol } from '../state/select.ts';

  const { symbol }: { symbol: Name } = $props();
</script>

<button class="link mono" title={symbol.readable} onclick={() => traceSymbol(symbol.name)}>
  <span class="clip">{layout.spell(symbol)}</span>
</button>

<style>
  button {
    min-width: 0;
    min-height: 24px;
  }
</style>
