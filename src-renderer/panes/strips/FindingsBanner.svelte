<script lang="ts">
  import type { CheckReport } from '../../../src-main/model/finding.ts';
  import { isAboutKernels, symbolOf } from '../../state/findings.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { selectFinding, stepFinding, traceSymbol } from '../../state/select.ts';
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
</script>

{#snippet incompleteMark()}
  {#if incomplete.length > 0}
    <button
      class="button tone-warning"
      title={incomplete.join('\n')}
      onclick={() => layout.showDrawer('findings')}
    >
      Incomplete
    </button>
  {/if}
{/snippet}

{#if finding}
  <Strip label="Top finding" tone={finding.severity} word={WORDS[finding.severity]}>
    {finding.message}
    {#snippet actions()}
      {@render incompleteMark()}
      {#if finding !== inspection.finding}
        <button class="button" onclick={() => selectFinding(finding)}>Explain</button>
      {:else if symbol !== null}
        <button class="button" onclick={() => traceSymbol(symbol)}>Trace</button>
      {:else if isAboutKernels(finding) && place.now.view !== 'device'}
        <button class="button" onclick={() => place.go({ view: 'device' })}>
          Show device code
        </button>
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
{:else}
  <Strip label="Top finding" tone={incomplete.length > 0 ? 'note' : 'good'} word="No findings">
    <span class="muted">{report.checked}</span>
    {#snippet actions()}
      {@render incompleteMark()}
      {#if launchUnchecked}<button class="button" onclick={() => (layout.menu = 'target')}>
          Check the device code on a GPU…
        </button>{/if}
    {/snippet}
  </Strip>
{/if}
