<script lang="ts">
  import type { Name } from '../../src-main/report/data/process.ts';
  import { traceSymbol } from '../state/select.ts';
  import SymbolName from './SymbolName.svelte';

  const { symbol, among }: { symbol: Name; among?: Name[] } = $props();
</script>

<button class="link" onclick={() => traceSymbol(symbol.name)}>
  <SymbolName {symbol} {among} />
</button>

<style>
  button {
    min-width: 0;
    min-height: 24px;
  }
</style>
