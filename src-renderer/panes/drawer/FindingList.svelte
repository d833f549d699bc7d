<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import type { CheckReport } from '../../../src-main/model/finding.ts';
  import { inWindowWords } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { selectFinding } from '../../state/select.ts';
  import SeverityLabel from '../../widgets/SeverityLabel.svelte';
  import TryFix from '../../widgets/TryFix.svelte';

  const { report }: { report: CheckReport } = $props();
</script>

<div class="fill scroll">
  <ul aria-label="Findings">
    {#each report.findings as finding (finding.id)}
      <li class={['row', { current: finding === inspection.finding }]}>
        <button class="finding" onclick={() => selectFinding(finding)}>
          <SeverityLabel severity={finding.severity} />
          <span>{finding.message}</span>
          <span class="tag">{finding.certainty}</span>
        </button>
        <TryFix {finding} />
      </li>
    {/each}
  </ul>
  <div class="hint stack">
    {#each report.incomplete as reason (reason)}
      <p class="tone-warning">Incomplete: {reason}</p>
    {/each}
    {#if report.silenced > 0}<p>{counted(report.silenced, 'finding')} silenced.</p>{/if}
    <p>{report.checked} {inWindowWords(report.unknowable)}</p>
  </div>
</div>

<style>
  li {
    padding-right: 6px;
    border-bottom: 1px solid var(--rule);
  }

  li:hover {
    background: var(--selection);
  }

  li.current {
    background: var(--wins-tint);
    box-shadow: inset 2px 0 var(--wins);
  }

  .finding {
    display: grid;
    flex: 1;
    grid-template-columns: 80px minmax(0, 1fr) auto;
    padding: 7px 4px 7px 12px;
    overflow-wrap: anywhere;
  }
</style>
