<script lang="ts">
  import type { ProcessSpec } from '../../../src-main/model/environment.ts';
  import { isUnchanged } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { openProgram } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Empty from '../../widgets/Empty.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import IconButton from '../../widgets/IconButton.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import DiffDetails from './DiffDetails.svelte';

  const { spec, other }: { spec: ProcessSpec; other: string } = $props();

  // The build on show comes second: the question is what changed to make it as it is.
  const diff = new Query('process.diff', () => ({
    a: { program: other, environment: workspace.environment, target: spec.target },
    b: spec,
  }));

  function swap(): void {
    const { program } = spec;
    openProgram(other);
    place.go({ view: 'compare', compareWith: program }, 'replace');
  }
</script>

<div class="row builds">
  <div>
    <p class="caption">Other build</p>
    <PathText path={other} />
  </div>
  <Icon name="arrow" />
  <div>
    <p class="caption">This build{inspection.trial ? ', under the trial' : ''}</p>
    <PathText path={spec.program} />
  </div>
  <span class="grow"></span>
  <button class="button" onclick={swap}>Swap</button>
  <IconButton
    icon="close"
    label="Close the comparison"
    onclick={() => place.go({ view: 'graph', compareWith: null })}
  />
</div>
{#if !diff.fresh}
  <Waiting failure={diff.failure} text="Comparing…" />
{:else if isUnchanged(diff.fresh)}
  <Empty
    title="No difference"
    detail="Load order, chosen files, winners, relocations, device code and findings are the same."
  />
{:else}
  <div class="fill scroll">
    <DiffDetails diff={diff.fresh} added="Only in this build" removed="Only in the other" />
  </div>
{/if}

<style>
  .builds {
    gap: 12px;
    padding: 8px 6px 8px 12px;
    border-bottom: 1px solid var(--rule);
  }

  .builds > div {
    min-width: 0;
  }
</style>
