<script lang="ts">
  import type { CheckReport } from '../../../src-main/model/finding.ts';
  import { isAboutKernels, symbolOf } from '../../state/findings.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { selectFinding, showView, stepFinding, traceSymbol } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import TryFix from '../../widgets/TryFix.svelte';
  import Strip from './Strip.svelte';

  const { report }: { report: CheckReport } = $props();

  const WORDS = { error: 'Error', warning: 'Warning', note: 'Note' };
  const { findings, incomplete } = $derived(report);
  const finding = $derived(inspection.finding ?? findings[0]);
  const launchUnchecked = $derived(
    workspace.target.gpu === null && inspection.objects.some(({ device }) => device !== null),
  );
  const symbol = $derived(symbolOf(inspection.finding));
  const { currency } = $derived(inspection);
</script>

{#if inspection.process?.isChecked === false || (currency !== 'current' && !finding)}
  <Strip label="Top finding" tone="note" word={currency === 'stale' ? 'Out of date' : 'Checking'}>
    <span class="muted">
      {currency === 'stale' ? 'The findings are not known.' : 'The findings are on their way…'}
    </span>
  </Strip>
{:else if finding}
  <Strip
    label="Top finding"
    tone={currency === 'stale' ? 'note' : finding.severity}
    word="{WORDS[finding.severity]}{currency === 'stale' ? ', out of date' : ''}"
    pending={currency === 'pending'}
  >
    {finding.message}
    {#snippet actions()}
      {#if incomplete.length > 0}
        <button
          class="button tone-warning"
          title={incomplete.join('\n')}
          onclick={() => layout.showDrawer('findings')}
        >
          Incomplete
        </button>
      {/if}
      {#if finding !== inspection.finding || (layout.showsOnePane && layout.onlyPane !== 'inspector')}
        <button class="button" onclick={() => selectFinding(finding)}>Explain</button>
      {:else if symbol !== null}
        <button class="button" onclick={() => traceSymbol(symbol)}>Trace</button>
      {:else if isAboutKernels(finding) && place.now.view !== 'device'}
        <button class="button" onclick={() => showView('device')}> Show device code </button>
      {/if}
      <TryFix {finding} />
      {#if findings.length > 1}
        <IconButton icon="left" label="Previous finding" key="N" onclick={() => stepFinding(-1)} />
        <button
          class="tool"
          title="List the findings"
          onclick={() => layout.showDrawer('findings')}
        >
          {findings.indexOf(finding) + 1} of {findings.length}
        </button>
        <IconButton icon="right" label="Next finding" key="n" onclick={() => stepFinding(1)} />
      {/if}
    {/snippet}
  </Strip>
{:else if incomplete.length > 0}
  <Strip label="Top finding" tone="warning" word="Incomplete">
    Nothing was found in what could be checked. {incomplete[0]}
    {#snippet actions()}
      <button class="button" onclick={() => layout.showDrawer('findings')}>Details</button>
    {/snippet}
  </Strip>
{:else}
  <Strip
    label="Top finding"
    tone={inspection.trial ? 'what-if' : 'good'}
    icon="good"
    word="No findings"
  >
    <span class="muted">{inspection.trial ? 'Under the trial.' : ''} {report.checked}</span>
    {#snippet actions()}
      {#if launchUnchecked}<button class="button" onclick={() => (layout.menu = 'target')}>
          Check the device code on a GPU…
        </button>{/if}
    {/snippet}
  </Strip>
{/if}
