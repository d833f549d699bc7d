<script lang="ts">
  import { printable } from '../../../src-main/base/text.ts';
  import { links } from '../../state/links.svelte.ts';
  import Section from '../../widgets/Section.svelte';
  import Some from '../../widgets/Some.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import FindingDetails from '../inspector/FindingDetails.svelte';
  import NameHeading from '../inspector/NameHeading.svelte';

  const TONES = {
    wants: 'muted',
    wins: 'tone-wins',
    passed: 'tone-shadowed',
    clashes: 'tone-error',
  };

  const { finding, traced } = $derived(links);
  const { fresh: trace, failure } = $derived(links.trace);
</script>

{#if finding}
  <!-- A change of environment is tried on the output, so that button comes once it is shown. -->
  <FindingDetails finding={{ ...finding, tryFix: null }} />
  {#if finding.symbols.length > 1}
    <Section title="Symbols">
      <Some items={finding.symbols} most={6}>
        {#snippet each(name)}
          <button class="link mono clip" onclick={() => links.traceSymbol(name)}>
            {printable(name)}
          </button>
        {/snippet}
      </Some>
    </Section>
  {/if}
{/if}
{#if trace}
  <Section title={finding ? 'Along the line' : undefined}>
    <NameHeading symbol={trace} />
    <ol class="stack" aria-label="Steps of the link">
      {#each trace.steps as { file, role, reason }, at (at)}
        <li>
          <span class="mono">{printable(file)}</span>
          <span class={TONES[role]}>{role === 'wins' ? `wins: ${reason}` : reason}</span>
        </li>
      {/each}
    </ol>
    <p><strong>{trace.conclusion}</strong></p>
  </Section>
{:else if traced !== null}
  <Waiting {failure} />
{/if}

<style>
  button {
    min-height: 24px;
  }
</style>
