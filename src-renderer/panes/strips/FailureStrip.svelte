<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { messages } from '../../state/messages.svelte.ts';
  import { same } from '../../state/same.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import Strip from './Strip.svelte';

  const { process } = $derived(inspection);
  const failure = $derived(messages.failure ?? (process ? inspection.failure : null));
  const isStale = $derived(process && (failure?.kind === 'disconnected' || inspection.failure));
  const isScanFailure = $derived(
    workspace.roots.length > 0 && same(failure, workspace.view?.problem),
  );
  const canRetry = $derived(
    !messages.failure ||
      isScanFailure ||
      failure?.kind === 'index' ||
      failure?.kind === 'disconnected',
  );
  const unsaved = $derived(workspace.view?.unsaved);
  let dismissed = $state<string | null>(null);
</script>

{#if failure}
  <Strip label="Problem" tone="error">
    {failure.message}
    {#if isStale}<span class="muted">The last picture is shown.</span>{/if}
    {#snippet actions()}
      {#if canRetry}<button class="button" onclick={() => workspace.retry()}>Retry</button>{/if}
      {#if failure.kind === 'index'}
        <button class="button" onclick={() => workspace.rebuildIndex()}>Rebuild index</button>
      {/if}
      {#if !isStale}
        <IconButton icon="close" label="Dismiss" onclick={() => (messages.failure = null)} />
      {/if}
    {/snippet}
  </Strip>
{/if}
{#if unsaved && unsaved !== dismissed}
  <Strip label="Not saved" tone="warning" word="Not saved">
    Your environment and target hold until linkscope ends. {unsaved}
    {#snippet actions()}
      <IconButton icon="close" label="Dismiss" onclick={() => (dismissed = unsaved)} />
    {/snippet}
  </Strip>
{/if}
