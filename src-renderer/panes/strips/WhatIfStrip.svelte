<script lang="ts">
  import type { ProcessView } from '../../../src-main/report/data/process.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { resetEnvironment } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import ChangesStrip from './ChangesStrip.svelte';

  const { process }: { process: ProcessView } = $props();

  const diff = new Query('process.diff', () => ({
    a: { ...process.spec, environment: workspace.baseline },
    b: process.spec,
  }));
  const lead = $derived(
    process.hypothetical ? 'A hypothetical link order.' : 'A hypothetical environment.',
  );
</script>

<ChangesStrip word="What if" icon="what-if" {lead} diff={diff.fresh}>
  {#snippet buttons()}
    <button class="button" onclick={() => layout.editEnvironment(true)}>Edit</button>
    <button class="button" onclick={resetEnvironment}>Reset</button>
  {/snippet}
</ChangesStrip>
