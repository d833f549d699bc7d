<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { endTrial } from '../../state/what-if.svelte.ts';
  import ChangesStrip from './ChangesStrip.svelte';

  const { label }: { label: string } = $props();

  const diff = new Query('process.diff', () => {
    const { realSpec, spec } = inspection;
    return realSpec && spec && !inspection.load.pending ? { a: realSpec, b: spec } : null;
  });
</script>

<ChangesStrip word="Trial" icon="what-if" lead="{label}." diff={diff.fresh} failure={diff.failure}>
  {#snippet buttons()}
    <button class="button" onclick={() => layout.editEnvironment(true)}>Edit</button>
    <button class="button" title="End the trial. Your environment stays." onclick={endTrial}>
      Reset
    </button>
  {/snippet}
</ChangesStrip>
