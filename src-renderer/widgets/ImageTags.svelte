<script lang="ts">
  import type { ImageGroup } from '../../src-main/model/device.ts';

  const { chips, most = Infinity }: { chips: ImageGroup[]; most?: number } = $props();

  const rest = $derived(chips.slice(most).map(({ label }) => label));
</script>

{#each chips.slice(0, most) as group (group)}
  <span class="image-tag {group.style}">{group.label}</span>
{/each}
{#if rest.length > 0}<span class="image-tag" title={rest.join(', ')}>+{rest.length}</span>{/if}

<style>
  .image-tag {
    display: inline-block;
    flex: none;
    padding: 0 5px;
    border: 1px solid;
    border-radius: 4px;
    color: var(--device);
    font: 11px/15px var(--mono);
    white-space: nowrap;
  }

  .machine {
    border-color: var(--device);
    background: var(--device);
    color: var(--background);
  }

  .undecoded {
    border-style: dashed;
    color: var(--muted);
  }
</style>
