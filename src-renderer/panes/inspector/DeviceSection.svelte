<script lang="ts">
  import type { DeviceSummary } from '../../../src-main/model/device.ts';
  import ImageTags from '../../widgets/ImageTags.svelte';
  import Section from '../../widgets/Section.svelte';
  import Verdict from '../../widgets/Verdict.svelte';

  const { device }: { device: DeviceSummary } = $props();
</script>

<Section title="Device code">
  <div class="row wrap"><ImageTags chips={device.chips} /></div>
  {#if device.verdict}
    <Verdict verdict={device.verdict} />
    <p>{device.verdict.reason}</p>
  {/if}
</Section>
