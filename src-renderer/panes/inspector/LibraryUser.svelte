<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import type { LibraryView } from '../../../src-main/report/data/process.ts';
  import ObjectLink from '../../widgets/ObjectLink.svelte';
  import Some from '../../widgets/Some.svelte';
  import SymbolLink from '../../widgets/SymbolLink.svelte';

  const { user }: { user: LibraryView['users'][number] } = $props();
</script>

<div>
  <div class="row">
    <ObjectLink number={user.object} />
    <span class="grow"></span>
    {#if !user.needsIt}<span class="tag" title="It binds here without naming this library">
        indirect
      </span>{/if}
    <span class="muted count">
      {user.symbolCount > 0 ? counted(user.symbolCount, 'symbol') : 'binds nothing'}
    </span>
  </div>
  <div class="row wrap symbols">
    <Some items={user.symbols} total={user.symbolCount} most={3}>
      {#snippet each(symbol)}<SymbolLink {symbol} />{/snippet}
    </Some>
  </div>
</div>

<style>
  .count {
    flex: none;
    font-size: 12px;
  }

  .symbols {
    gap: 0 12px;
    padding-left: 24px;
  }
</style>
