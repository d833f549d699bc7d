<script lang="ts">
  /** Facts whose value is null are left out. */
  const { facts }: { facts: Record<string, string | null> } = $props();
</script>

<dl>
  {#each Object.entries(facts) as [term, value] (term)}
    {#if value !== null}
      <dt class="muted">{term}</dt>
      <dd>{value}</dd>
    {/if}
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    gap: 3px 14px;
  }
</style>
