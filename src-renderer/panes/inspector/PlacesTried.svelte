<script lang="ts">
  import type { PlaceTried } from '../../../src-main/report/data/process.ts';
  import PathText from '../../widgets/PathText.svelte';
  import Section from '../../widgets/Section.svelte';
  import Some from '../../widgets/Some.svelte';

  const { title, tried }: { title: string; tried: PlaceTried[] } = $props();
</script>

{#if tried.length > 0}
  <Section {title}>
    <Some items={tried} most={6}>
      {#snippet each({ path, rule, outcome })}
        <div>
          <PathText {path} />
          <p class="muted">{rule}: {outcome}</p>
        </div>
      {/snippet}
    </Some>
  </Section>
{/if}

<style>
  p {
    font-size: 12px;
  }
</style>
