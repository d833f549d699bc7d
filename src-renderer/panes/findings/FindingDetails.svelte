<script lang="ts">
  import { printable } from '../../../src-main/base/text.ts';
  import { trialSentence } from '../../../src-main/model/fix.ts';
  import { actionFor } from '../../state/finding-action.ts';
  import { standingOf, type ShownFinding } from '../../state/findings.ts';
  import Command from '../../widgets/Command.svelte';
  import FileLink from '../../widgets/FileLink.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import Section from '../../widgets/Section.svelte';
  import SeverityLabel from '../../widgets/SeverityLabel.svelte';
  import Some from '../../widgets/Some.svelte';
  import FindingAction from './FindingAction.svelte';
  import UnseenList from './UnseenList.svelte';

  const { finding }: { finding: ShownFinding } = $props();

  const isTried = $derived(finding.trial.outcome === 'worked');
  const evidence = $derived([
    ...finding.evidence,
    ...(finding.alike ?? []).map((message) => `also: ${message}`),
  ]);
  const action = $derived(actionFor(finding));
</script>

<Section>
  <div class="row wrap">
    <SeverityLabel {finding} />
    {#if standingOf(finding) !== 'not-known'}<span class="tag">{finding.certainty}</span>{/if}
    <span class="tag">{finding.rule}</span>
  </div>
  <p><strong>{printable(finding.message)}</strong></p>
  <p>{printable(finding.symptom)}</p>
  <UnseenList unseen={finding.unsettledBy ?? []} title="What would settle it" />
</Section>
<Section title="Fix">
  <p>{printable(finding.fix)}</p>
  {#each finding.commands as text, index (index)}<Command {text} />{/each}
  <p class={['row verdict', isTried ? 'tone-good' : 'muted']}>
    <Icon name={isTried ? 'check' : 'help'} size={14} />
    {trialSentence(finding.trial)}
  </p>
  {#each isTried ? [] : finding.trial.rejected as { label, reason }, index (index)}
    <p class="evidence muted">{label}: {reason}</p>
  {/each}
  {#if action?.kind === 'try'}<div><FindingAction {finding} /></div>{/if}
</Section>
<Section title="Evidence">
  <Some items={evidence} most={6}>
    {#snippet each(line)}<p class="evidence">{printable(line)}</p>{/snippet}
  </Some>
  <div class="row wrap files">
    <Some items={finding.objects} most={6}>
      {#snippet each(path)}<FileLink {path} />{/snippet}
    </Some>
  </div>
</Section>
{#if action?.kind === 'open'}
  <Section title="Where it shows">
    <button class="link" onclick={action.run}>{action.hint}</button>
  </Section>
{/if}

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
