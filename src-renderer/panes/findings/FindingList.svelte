<script lang="ts">
  import { baseName } from '../../../src-main/base/paths.ts';
  import { counted, printable } from '../../../src-main/base/text.ts';
  import { answer } from '../../state/answer.svelte.ts';
  import { selectFinding } from '../../state/select.ts';
  import { selected } from '../../state/selected.svelte.ts';
  import SeverityLabel from '../../widgets/SeverityLabel.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import FindingAction from './FindingAction.svelte';
  import UnseenList from './UnseenList.svelte';

  const { report, notices } = $derived(answer.now);

  function whereFound([first, ...others]: string[]): string {
    if (first === undefined) return 'no file names it';
    const more = others.length > 0 ? ` and ${counted(others.length, 'more file')}` : '';
    return `in ${baseName(first)}${more}`;
  }
</script>

{#if report}
  <UnseenList unseen={report.unseen} isInset />
  <ul aria-label="Findings">
    {#each answer.findings as finding (finding.id)}
      <li class={['row', { current: finding === selected.finding }]}>
        <button class="finding" onclick={() => selectFinding(finding)}>
          <SeverityLabel {finding} />
          <span>{printable(finding.message)}</span>
          {#if finding.lines}
            <span class="where muted">
              {finding.lines.length > 1 ? 'lines' : 'line'}
              {finding.lines.join(', ')}
            </span>
          {:else if finding.programs}<span class="where muted">
              {whereFound(finding.programs)}
            </span>{/if}
        </button>
        <FindingAction {finding} />
      </li>
    {/each}
  </ul>
  <div class="hint stack">
    {#if report.silenced > 0}<p>{counted(report.silenced, 'finding')} silenced.</p>{/if}
    <p>{report.checked}</p>
    {#each notices as notice (notice)}<p>{notice}</p>{/each}
    <p>{report.unknowable}</p>
  </div>
{:else}
  <Waiting failure={answer.now.failure} text="Checking…" />
{/if}

<style>
  li {
    padding-right: 10px;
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
    grid-template-columns: 96px minmax(0, 1fr);
    gap: 1px 6px;
    align-items: start;
    padding: 8px 4px 8px 12px;
  }

  .finding,
  .hint {
    overflow-wrap: anywhere;
  }

  .where {
    grid-column: 2;
    font-size: 12px;
  }
</style>
