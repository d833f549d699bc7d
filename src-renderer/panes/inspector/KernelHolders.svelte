<script lang="ts">
  import type { KernelHolder } from '../../../src-main/model/device.ts';
  import FileLink from '../../widgets/FileLink.svelte';
  import Section from '../../widgets/Section.svelte';
  import Some from '../../widgets/Some.svelte';

  const { holders }: { holders: KernelHolder[] } = $props();
</script>

<Section title="Files that hold the kernel">
  <Some items={holders} most={12}>
    {#snippet each({ path, architectures })}
      <div>
        <FileLink {path} />
        <p class="mono tone-good">{architectures.join(', ')}</p>
      </div>
    {/snippet}
  </Some>
</Section>
