<script lang="ts">
  import type { InstallFinding } from '../../../src-main/model/install.ts';
  import { openFinding, processTitle } from '../../state/install.svelte.ts';
  import Section from '../../widgets/Section.svelte';
  import FindingDetails from '../inspector/FindingDetails.svelte';

  const { finding }: { finding: InstallFinding } = $props();

  const evidence = $derived([
    ...finding.evidence,
    ...finding.alike.map((message) => `also: ${message}`),
  ]);
</script>

<!-- A fix is tried on a process, so that button comes once the process is open. -->
<FindingDetails finding={{ ...finding, evidence, tryFix: null }} />
{#if finding.process}
  <Section title="Where it shows">
    <button class="link" onclick={() => openFinding(finding)}>
      Open {processTitle(finding.process)}
    </button>
  </Section>
{/if}
