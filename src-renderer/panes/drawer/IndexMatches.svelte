<script lang="ts">
  import { counted, printable } from '../../../src-main/base/text.ts';
  import { unseenSentence } from '../../../src-main/base/unseen.ts';
  import type { SearchMatch } from '../../../src-main/model/index-rows.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { Pages } from '../../state/pages.svelte.ts';
  import type { HistoryStep } from '../../state/place.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { search } from '../../state/search.svelte.ts';
  import { select, traceSymbol } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Empty from '../../widgets/Empty.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import SymbolName from '../../widgets/SymbolName.svelte';
  import Results from './Results.svelte';

  const { pattern } = $derived(search);
  const matches = new Pages('index.search', () => (pattern ? { pattern } : null));
  // While a scan runs, the page says so instead.
  const unseen = new Query('index.unseen', () => (workspace.unread ? null : {}));
  const unsearched = $derived(unseen.value?.length ?? 0);
  const whyUnsearched = $derived(unseen.value?.map(unseenSentence)[0]);
  let chosen = $state.raw<SearchMatch | null>(null);

  function open(match: SearchMatch, history: HistoryStep): void {
    chosen = match;
    if (match.table === 'kernel') select('kernel', match.symbol, history);
    else if (match.table === 'dynsym' && inspection.objectAt(match.path))
      traceSymbol(match.symbol, history);
    else select('name', match.symbol, history);
  }

  const nameOf = ({ symbol, readable }: SearchMatch) => ({ name: symbol, readable });

  function relation({ table, defined }: SearchMatch): string {
    if (table === 'kernel') return 'kernel in';
    if (!defined) return 'needed by';
    return table === 'dynsym' ? 'exported by' : 'defined in';
  }
</script>

{#snippet backToProcess()}
  {#if inspection.process}
    <button class="link" onclick={() => search.change({ wholeIndex: false })}>
      Search this process only
    </button>
  {/if}
{/snippet}

{#snippet showUnsearched(look: string)}
  {#if unsearched > 0}
    <button class={look} onclick={() => (layout.dialog = 'skipped')}>
      {counted(unsearched, 'path')} not searched in full
    </button>
  {/if}
{/snippet}

{#if pattern === ''}
  <Empty
    title="Who defines a name, and who needs it?"
    detail="Search every symbol and kernel of the folder, by substring or glob, mangled or readable."
  >
    <button class="button" onclick={() => search.focus()}>Search <kbd>/</kbd></button>
  </Empty>
{:else}
  <Results
    label="Matches in the index"
    rows={matches}
    isSelected={(match) => match === chosen}
    {open}
  >
    {#snippet heading()}
      <span class="row name">
        {matches.totalText} in the index{workspace.unread ? ' so far' : ''}
        {@render showUnsearched('link')}
        {@render backToProcess()}
      </span>
      <span class="file">File</span>
    {/snippet}
    {#snippet row(match, among)}
      <span class="row name match">
        <SymbolName symbol={nameOf(match)} among={among.map(nameOf)} />
        {#if match.version}<span class="mono muted version">@{match.version}</span>{/if}
      </span>
      <span class={['relation', { muted: !match.defined, 'tone-good': match.table === 'kernel' }]}>
        {relation(match)}
      </span>
      <span class="row file">
        <PathText path={match.path} />
        {#if match.member}<span class="clip mono muted">({match.member})</span>{/if}
      </span>
    {/snippet}
    {#snippet empty()}
      <Empty
        title="{workspace.unread
          ? 'No match so far for'
          : 'Nothing in the index matches'} “{pattern}”"
        detail={workspace.unread ??
          (whyUnsearched
            ? `It may be in ${printable(whyUnsearched)}`
            : 'A search is a substring, or a glob such as acc_*.')}
      >
        <button class="button" onclick={() => search.clear()}>Clear search</button>
        {@render showUnsearched('button')}
      </Empty>
    {/snippet}
  </Results>
{/if}

<style>
  .name {
    flex: 1;
    gap: 12px;
  }

  .match {
    gap: 4px;
  }

  .version,
  .relation {
    flex: none;
    font-size: 12px;
  }

  .file {
    flex: 0 0 40%;
  }
</style>
