<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    detail?: string;
    /** Buttons that lead out of the empty state. */
    children?: Snippet;
  }

  const { title, detail, children }: Props = $props();
</script>

<div class="fill scroll">
  <div class="stack">
    <h2>{title}</h2>
    {#if detail}<p class="muted">{detail}</p>{/if}
    {#if children}<div class="row wrap">{@render children()}</div>{/if}
  </div>
</div>

<style>
  .stack {
    align-items: center;
    max-width: 560px;
    margin: auto;
    padding: 8px 16px;
    overflow-wrap: anywhere;
    text-align: center;
  }

  .row {
    justify-content: center;
    margin-top: 4px;
  }
</style>
