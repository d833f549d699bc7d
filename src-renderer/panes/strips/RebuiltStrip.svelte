<script lang="ts">
  import { listed } from '../../../src-main/base/text.ts';
  import { COMMANDS } from '../../state/commands.ts';
  import { baseName } from '../../state/format.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import ChangesStrip from './ChangesStrip.svelte';
  import Strip from './Strip.svelte';

  const { stale, refreshed } = $derived(workspace);
</script>

{#if stale.length > 0}
  <Strip label="Files changed" tone="warning" icon="refresh">
    {listed(stale.map(baseName))}
    {stale.length > 1 ? 'were' : 'was'} rebuilt. The picture is of the earlier build.
    {#snippet actions()}
      <button class="button primary" onclick={COMMANDS.refresh}>Refresh</button>
    {/snippet}
  </Strip>
{:else if refreshed}
  <ChangesStrip word="Refreshed" icon="refresh" lead="" diff={refreshed}>
    {#snippet buttons()}
      <IconButton icon="close" label="Dismiss" onclick={() => (workspace.refreshed = null)} />
    {/snippet}
  </ChangesStrip>
{/if}
