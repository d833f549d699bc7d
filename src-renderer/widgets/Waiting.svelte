<script lang="ts">
  import type { Failure } from '../../src-main/app/protocol/workspace.ts';

  /** Stands where an answer will be: why it failed, or that it is on its way. */
  const { failure, text = 'Reading…' }: { failure: Failure | null; text?: string } = $props();
</script>

{#if failure}
  <p class="hint failed" role="alert">{failure.message}</p>
{:else}
  <p class="hint late" role="status">{text}</p>
{/if}

<style>
  .failed {
    color: var(--broken);
    overflow-wrap: anywhere;
    white-space: normal;
  }

  /* Most answers come too soon for a message to be worth its flicker. */
  .late {
    animation: hold 200ms step-end;
  }

  @keyframes hold {
    from {
      visibility: hidden;
    }
  }
</style>
