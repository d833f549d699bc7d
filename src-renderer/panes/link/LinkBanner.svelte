<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { links } from '../../state/links.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Strip from '../strips/Strip.svelte';

  const { view, choice, query } = $derived(links);
  const worst = $derived(view?.findings.find(({ severity }) => severity !== 'note'));
  const failure = $derived(query.failure ?? links.list.failure);
  const isWhole = $derived(view?.incomplete.length === 0);
</script>

{#if choice && choice.edits.length > 0}
  <Strip label="Trial" tone="what-if" word="Trial">
    The line is shown with {counted(choice.edits.length, 'change')}. No file is touched.
    {#snippet actions()}
      <button class="button" onclick={() => links.show({ ...choice, edits: [] })}>Reset</button>
    {/snippet}
  </Strip>
{/if}
{#if failure}
  <Strip label="Link" tone="note" word="Not checked">{failure.message}</Strip>
{:else if !view}
  <Strip label="Link" tone="note" word="Checking">
    <span class="muted">Reading the inputs…</span>
  </Strip>
{:else if workspace.stale.length > 0}
  <Strip label="Link" tone="note" word="Out of date">
    <span class="muted">Inputs have changed since they were read.</span>
  </Strip>
{:else}
  <Strip
    label="Link"
    tone={worst?.severity ?? (isWhole ? 'good' : 'warning')}
    word={worst
      ? { error: 'Error', warning: 'Warning', note: 'Note' }[worst.severity]
      : isWhole
        ? 'No errors or warnings'
        : 'Incomplete'}
    pending={query.pending}
  >
    {view.verdict}
    {worst?.message ?? view.incomplete[0] ?? ''}
    {#snippet actions()}
      {#if view.loads}
        <button class="button" onclick={() => links.showOutput()}>Show what it would load</button>
      {/if}
    {/snippet}
  </Strip>
{/if}
