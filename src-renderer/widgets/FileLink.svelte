<script lang="ts">
  import { inspection } from '../state/inspection.svelte.ts';
  import { selectPath } from '../state/select.ts';
  import ObjectLink from './ObjectLink.svelte';
  import PathText from './PathText.svelte';

  /** A file by its number where the process loads it, and by its path elsewhere. */
  const { path }: { path: string } = $props();

  const object = $derived(inspection.objectAt(path));
</script>

{#if object}
  <ObjectLink number={object.number} />
{:else}
  <button class="link" onclick={() => selectPath(path)}><PathText {path} /></button>
{/if}

<style>
  button {
    min-width: 0;
    min-height: 24px;
  }
</style>
