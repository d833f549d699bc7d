<script lang="ts">
  import { links } from '../../state/links.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { select } from '../../state/select.ts';
  import SeverityLabel from '../../widgets/SeverityLabel.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import InputList from './InputList.svelte';
  import PieceRow from './PieceRow.svelte';

  const { view, choice, query } = $derived(links);
  const all = $derived(links.list.value ?? []);
  const chosen = $derived(
    all.findIndex(({ path, index }) => path === choice?.path && index === choice.index),
  );
  let typed = $derived(place.now.trace ?? '');

  function choose(at: number): void {
    const link = all[at];
    if (link) links.show({ path: link.path, index: link.index, edits: [] });
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (typed.trim() !== '') links.traceSymbol(typed.trim());
  }
</script>

<div class="fill scroll">
  <div class="page stack">
    <div class="row wrap">
      <select
        aria-label="Link"
        class="mono"
        value={chosen}
        onchange={({ currentTarget }) => choose(Number(currentTarget.value))}
      >
        {#each all as { output }, at (at)}<option value={at}>{output}</option>{/each}
      </select>
      {#if all.length > 1}<span class="muted">{chosen + 1} of {all.length} links</span>{/if}
      <span class="grow"></span>
      <form class="row" {onsubmit}>
        <input
          type="text"
          class="mono"
          aria-label="Symbol to trace"
          placeholder="Trace a symbol"
          bind:value={typed}
        />
      </form>
    </div>
    {#if view}
      <div class={['stack', { pending: query.pending }]}>
        <PieceRow {view} />
        {#if view.findings.length > 0}
          <h3>Findings</h3>
          <ul aria-label="Findings of the link">
            {#each view.findings as finding (finding.id)}
              <li>
                <button
                  class={['finding', { current: finding === links.finding }]}
                  onclick={() => {
                    select('finding', finding.id);
                    place.go({ trace: null }, 'replace');
                  }}
                >
                  <SeverityLabel severity={finding.severity} />
                  <span>{finding.message}</span>
                </button>
              </li>
            {/each}
          </ul>
        {/if}
        <InputList {view} />
      </div>
    {:else}
      <Waiting failure={query.failure ?? links.list.failure} />
    {/if}
  </div>
</div>

<style>
  .page {
    gap: 10px;
    padding: 12px 14px;
  }

  select {
    max-width: 100%;
  }

  h3 {
    margin-top: 10px;
  }

  .finding {
    display: grid;
    width: 100%;
    grid-template-columns: 80px minmax(0, 1fr);
    align-items: start;
    padding: 6px 8px;
    overflow-wrap: anywhere;
  }

  .finding:hover {
    background: var(--selection);
  }

  .finding.current {
    background: var(--wins-tint);
  }
</style>
