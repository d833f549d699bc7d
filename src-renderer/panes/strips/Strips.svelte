<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import FailureStrip from './FailureStrip.svelte';
  import FindingsBanner from './FindingsBanner.svelte';
  import InheritedStrip from './InheritedStrip.svelte';
  import RebuiltStrip from './RebuiltStrip.svelte';
  import Strip from './Strip.svelte';
  import WhatIfStrip from './WhatIfStrip.svelte';

  const { process } = $derived(inspection);
</script>

<FailureStrip />
{#if workspace.opening !== null}
  <Strip label="Opening" tone="note" icon="folder">Opening {workspace.opening}…</Strip>
{/if}
<RebuiltStrip />
{#if process}
  <InheritedStrip />
  {#each process.notices as notice (notice)}
    <Strip label={notice} tone="note">{notice}</Strip>
  {/each}
  {#if inspection.isWhatIf}<WhatIfStrip {process} />{/if}
  <FindingsBanner report={process.report} />
{/if}
