<script lang="ts">
  import { listed } from '../../../src-main/base/text.ts';
  import { Query } from '../../state/query.svelte.ts';
  import PathText from '../../widgets/PathText.svelte';

  const sdks = new Query('index.sdks', () => ({}));
</script>

{#if sdks.value?.length}
  <section aria-label="Installed SDKs">
    {#each sdks.value as { product, release, processor, root, cudaVersions } (root)}
      <strong>{product} {release}</strong>
      <span class="muted">{processor ?? ''}</span>
      <span class={{ muted: cudaVersions.length === 0 }}>
        {cudaVersions.length > 0 ? `CUDA ${listed(cudaVersions, Infinity)}` : 'no CUDA folder'}
      </span>
      <PathText path={root} />
    {/each}
  </section>
{/if}

<style>
  section {
    display: grid;
    flex: none;
    grid-template-columns: max-content max-content max-content minmax(0, 1fr);
    gap: 4px 18px;
    align-items: baseline;
    max-height: 25vh;
    padding: 9px 12px;
    overflow-y: auto;
    border-bottom: 1px solid var(--rule);
  }
</style>
