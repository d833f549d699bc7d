<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { messages } from '../../state/messages.svelte.ts';
  import { resetEnvironment } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import Strip from './Strip.svelte';

  const { process, load } = $derived(inspection);
  const failure = $derived(messages.failure ?? (process ? load.failure : null));
  const isStale = $derived(process && (failure?.kind === 'disconnected' || load.failure));
  const canRetry = $derived(
    !messages.failure || failure?.kind === 'index' || failure?.kind === 'disconnected',
  );
</script>

{#if failure}
  <Strip label="Problem" tone="error" word={isStale ? 'Out of date' : undefined}>
    {failure.message}
    {#if isStale}<span class="muted">The last picture is shown.</span>{/if}
    {#snippet actions()}
      {#if canRetry}<button class="button" onclick={() => workspace.retry()}>Retry</button>{/if}
      {#if failure.kind === 'index'}
        <button class="button" onclick={() => workspace.rebuildIndex()}>Rebuild index</button>
      {/if}
      {#if load.failure?.kind === 'input' && inspection.isWhatIf}
        <button class="button" onclick={resetEnvironment}>Reset environment</button>
      {/if}
      {#if !isStale}
        <IconButton icon="close" label="Dismiss" onclick={() => (messages.failure = null)} />
      {/if}
    {/snippet}
  </Strip>
{/if}
