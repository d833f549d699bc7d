<script lang="ts">
  import type { Finding } from '../../../src-main/model/finding.ts';
  import { trialSentence } from '../../../src-main/model/fix.ts';
  import { inWindowWords } from '../../state/format.ts';
  import Command from '../../widgets/Command.svelte';
  import FileLink from '../../widgets/FileLink.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import Section from '../../widgets/Section.svelte';
  import SeverityLabel from '../../widgets/SeverityLabel.svelte';
  import Some from '../../widgets/Some.svelte';
  import TryFix from '../../widgets/TryFix.svelte';

  const { finding }: { finding: Finding } = $props();

  const isTried = $derived(finding.trial.outcome === 'worked');
</script>

<Section>
  <div class="row wrap">
    <SeverityLabel severity={finding.severity} />
    <span class="tag">{finding.certainty}</span>
    <span class="tag">{finding.rule}</span>
  </div>
  <p><strong>{finding.message}</strong></p>
  <p>{finding.symptom}</p>
</Section>
<Section title="Fix">
  <p>{inWindowWords(finding.fix)}</p>
  {#each finding.commands as text, index (index)}<Command {text} />{/each}
  <p class={['row verdict', isTried ? 'tone-good' : 'muted']}>
    <Icon name={isTried ? 'check' : 'help'} size={14} />
    {trialSentence(finding.trial)}
  </p>
  {#each isTried ? [] : finding.trial.rejected as { label, reason }, index (index)}
    <p class="evidence muted">{label}: {reason}</p>
  {/each}
  {#if finding.tryFix || finding.correctedLine}<div><TryFix {finding} /></div>{/if}
</Section>
<Section title="Evidence">
  <Some items={finding.evidence} most={6}>
    {#snippet each(line)}<p class="evidence">{line}</p>{/snippet}
  </Some>
  <div class="row wrap files">
    <Some items={finding.objects} most={6}>
      {#snippet each(path)}<FileLink {path} />{/snippet}
    </Some>
  </div>
</Section>

<style>
  .evidence {
    padding-left: 10px;
    border-left: 2px solid var(--rule);
  }

  .verdict {
    align-items: start;
    font-size: 12px;
  }

  .verdict :global(svg) {
    margin-top: 2px;
  }

  .files {
    gap: 0 12px;
  }
</style>
