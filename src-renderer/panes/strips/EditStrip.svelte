<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { same } from '../../state/same.ts';
  import { trialOver, underTrial } from '../../state/trial.ts';
  import { editor } from '../../state/what-if.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import ChangesStrip from './ChangesStrip.svelte';

  /** Your environment before its last edit, while that edit is still the last step taken. */
  const before = $derived.by(() => {
    const edit = workspace.lastEdit;
    const { program, trial } = place.now;
    const isLast = edit?.at.program === program && same(edit.at.trial, trial);
    return isLast && edit.reading === workspace.reading ? edit.before : null;
  });
  const endedTrial = $derived(before && trialOver(before, place.now.trial) && !inspection.trial);

  const diff = new Query('process.diff', () => {
    const { spec, load } = inspection;
    if (!before || !spec || load.pending) return null;
    return { a: { ...spec, environment: underTrial(before, place.now.trial) }, b: spec };
  });

  function undo(): void {
    const fields = Object.entries(before ?? {}).filter(([field]) => field !== 'linkOrder');
    void editor.edit(Object.fromEntries(fields));
  }
</script>

{#if before && inspection.program !== null}
  <ChangesStrip
    word="Environment changed"
    icon="note"
    lead={endedTrial ? 'That ended the trial.' : ''}
    diff={diff.fresh}
    failure={diff.failure}
  >
    {#snippet buttons()}
      <button class="button" onclick={undo}>Undo</button>
      <IconButton icon="close" label="Dismiss" onclick={() => (workspace.lastEdit = null)} />
    {/snippet}
  </ChangesStrip>
{/if}
