<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, children }: { title?: string; children: Snippet } = $props();
</script>

<div class="stack">
  {#if title}<h3>{title}</h3>{/if}
  {@render children()}
</div>

<style>
  div {
    flex: none;
    padding: 12px 14px;
    overflow-wrap: anywhere;
    border-bottom: 1px solid var(--rule);
  }
</style>
