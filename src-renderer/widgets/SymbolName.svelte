<script lang="ts">
  import type { Name } from '../../src-main/report/data/process.ts';
  import { layout } from '../state/layout.svelte.ts';
  import NameText from './NameText.svelte';

  const { symbol, among = [] }: { symbol: Name; among?: Name[] } = $props();
</script>

<NameText
  text={layout.spell(symbol)}
  among={among.map((other) => layout.spell(other))}
  title={symbol.readable}
/>
