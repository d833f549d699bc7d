<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { search } from '../../state/search.svelte.ts';
  import { openInOrder } from '../../state/select.ts';
  import Empty from '../../widgets/Empty.svelte';
  import Pager from '../../widgets/Pager.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import Some from '../../widgets/Some.svelte';
  import SymbolLink from '../../widgets/SymbolLink.svelte';
  import Waiting from '../../widgets/Waiting.svelte';

  const limit = 50;
  const { pattern } = $derived(search);
  let offset = $derived.by(() => {
    void pattern;
    return 0;
  });
  const shared = new Query('index.sharedNames', () => ({ pattern, offset, limit }));
</script>

{#if !shared.value}
  <Waiting failure={shared.failure} />
{:else if shared.value.total === 0 && pattern}
  <Empty title="No contested name matches “{pattern}”">
    <button class="button" onclick={() => search.clear()}>Clear search</button>
  </Empty>
{:else if shared.value.total === 0}
  <Empty title="Nothing is contested" detail="No two libraries here export the same name." />
{:else}
  <p class="hint">Names that several libraries export. Which one wins depends on the load order.</p>
  <ul class="fill scroll" aria-label="Contested names">
    {#each shared.value.rows as { definers, count, sample } (definers.join('\n'))}
      <li>
        <div class="stack">
          <strong>{counted(count, 'name')}</strong>
          {#each sample.slice(0, 3) as symbol (symbol.name)}<SymbolLink {symbol} />{/each}
        </div>
        <div class="stack">
          <span class="muted">exported by each of</span>
          <Some items={definers} most={4}>
            {#snippet each(path)}<span class="row definer"><PathText {path} /></span>{/snippet}
          </Some>
        </div>
        <button class="button" onclick={() => openInOrder(definers)}>Try this order</button>
      </li>
    {/each}
  </ul>
  <Pager total={shared.value.total} {limit} bind:offset />
{/if}

<style>
  li {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
    gap: 14px;
    padding: 8px 12px;
    border-top: 1px solid var(--rule);
  }

  .stack {
    gap: 0;
  }

  .definer {
    height: 24px;
  }
</style>
