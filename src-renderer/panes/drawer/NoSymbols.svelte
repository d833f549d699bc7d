<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { Pages } from '../../state/pages.svelte.ts';
  import { search } from '../../state/search.svelte.ts';
  import { setLens } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Empty from '../../widgets/Empty.svelte';

  /** `brief` leaves out the advice, for a search that did find libraries. */
  const { lens, brief }: { lens: string; brief: boolean } = $props();

  const { pattern } = $derived(search);
  const unfiltered = new Pages('process.symbols', () =>
    lens === '' ? null : inspection.about({ lens: '', pattern }),
  );
  const indexed = new Pages('index.search', () => (pattern ? { pattern } : null));

  const title = $derived(
    pattern ? `No symbol of this process matches “${pattern}”` : 'No symbols here',
  );
  const detail = $derived.by(() => {
    if (unfiltered.total > 0)
      return `The lens ${lens} hides ${counted(unfiltered.total, 'symbol')}.`;
    if (indexed.total > 0)
      return `The index has ${indexed.totalText}, counting kernels, local symbols and other files.`;
    if (pattern && workspace.unread) return `The index is not whole. ${workspace.unread}`;
    return pattern && !brief
      ? 'A search is a substring, or a glob such as acc_*; mangled or readable.'
      : '';
  });
</script>

<Empty {title} {detail}>
  {#if lens !== ''}
    <button class="button" onclick={() => setLens('')}>Clear filters</button>
  {:else if pattern}
    <button class="button" onclick={() => search.clear()}>Clear search</button>
  {/if}
  {#if pattern}
    <button
      class={['button', { primary: indexed.total > 0 }]}
      onclick={() => search.change({ wholeIndex: true })}
    >
      Search the whole index
    </button>
  {/if}
</Empty>
