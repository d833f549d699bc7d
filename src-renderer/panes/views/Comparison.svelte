<script lang="ts">
  import type { ProcessSpec } from '../../../src-main/model/environment.ts';
  import { isUnchanged } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { openProgram } from '../../state/select.ts';
  import Empty from '../../widgets/Empty.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import IconButton from '../../widgets/IconButton.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import DiffDetails from './DiffDetails.svelte';

  const { spec, other }: { spec: ProcessSpec; other: string } = $props();

  const isSameProgram = $derived(other === spec.program);
  const under = $derived((isSameProgram && place.now.compareUnder) || {});

  // The build on show comes second: the question is what changed to make it as it is.
  const diff = new Query('run.compare', () => ({ spec, other, under }));
  const isRecording = $derived(diff.fresh !== null && diff.fresh.a !== other);

  function swap(): void {
    const { program } = spec;
    openProgram(other);
    place.go({ view: 'compare', compareWith: program }, 'replace');
  }
</script>

<div class="row builds">
  <div>
    <p class="caption">A: {isSameProgram ? 'in the pasted environment' : 'other build'}</p>
    <PathText path={other} />
  </div>
  <Icon name="arrow" />
  <div>
    <p class="caption">
      B: {isSameProgram ? 'in your environment' : 'this build'}{inspection.trial
        ? ', under the trial'
        : ''}
    </p>
    <PathText path={spec.program} />
  </div>
  <span class="grow"></span>
  {#if !isSameProgram && !isRecording}<button class="button" onclick={swap}>Swap</button>{/if}
  <IconButton
    icon="close"
    label="Close the comparison"
    onclick={() => place.go({ view: 'graph', compareWith: null })}
  />
</div>
{#each diff.fresh?.settings ?? [] as sentence (sentence)}<p class="setting">{sentence}</p>{/each}
{#if !diff.fresh}
  <Waiting failure={diff.failure} text="Comparing…" />
{:else if isUnchanged(diff.fresh)}
  <Empty
    title="No difference"
    detail="Load order, chosen files, run paths, exports, winners, relocations, device code and findings are the same."
  />
{:else}
  <div class="fill scroll">
    <DiffDetails
      diff={diff.fresh}
      added={isSameProgram ? 'Only in your environment' : 'Only in this build'}
      removed="Only in the other"
    />
  </div>
{/if}

<style>
  .setting {
    padding: 8px 12px 0;
    overflow-wrap: anywhere;
  }

  .builds {
    gap: 12px;
    padding: 8px 6px 8px 12px;
    border-bottom: 1px solid var(--rule);
  }

  .builds > div {
    min-width: 0;
  }
</style>
