<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { place, type View } from '../../state/place.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import Tabs from '../../widgets/Tabs.svelte';
  import Requires from '../install/Requires.svelte';
  import FolderViews from './FolderViews.svelte';
  import ProcessViews from './ProcessViews.svelte';

  const { program } = $derived(inspection);
  const { view, compareWith } = $derived(place.now);
  const tabs: { id: View; title: string }[] = $derived([
    { id: 'graph', title: program === null ? 'Files' : 'Graph' },
    { id: 'contested', title: 'Contested' },
    { id: 'device', title: 'Device code' },
    ...(program === null ? [{ id: 'findings', title: 'Findings' } as const] : []),
    { id: 'requires', title: 'Requires' },
    ...(program === null ? [{ id: 'users', title: 'Who needs' } as const] : []),
    ...(program === null && workspace.view?.builds.length
      ? [{ id: 'links', title: 'Link lines' } as const]
      : []),
    ...(compareWith === null ? [] : [{ id: 'compare', title: 'Comparison' } as const]),
  ]);
</script>

<section class="fill" aria-label="View" data-pane tabindex="-1">
  <div class="bar">
    <Tabs label="Views" {tabs} current={view} onchoose={(id) => place.go({ view: id })} />
    <span class="grow"></span>
    {#if layout.graph}
      <button
        class="tool muted"
        title="Draw every need, and not only the one that loaded each library (a)"
        aria-pressed={place.now.allNeeds}
        onclick={() => place.go({ allNeeds: !place.now.allNeeds }, 'replace')}
      >
        All needs
      </button>
      <IconButton icon="minus" label="Zoom out" key="-" onclick={() => layout.graph?.zoomOut()} />
      <IconButton icon="plus" label="Zoom in" key="+" onclick={() => layout.graph?.zoomIn()} />
      <IconButton icon="fit" label="Zoom to fit" key="0" onclick={() => layout.graph?.fit()} />
    {/if}
    {#if !layout.showsOnePane}<IconButton
        icon="pane-left"
        label="{layout.orderOpen ? 'Hide' : 'Show'} the load order"
        onclick={() => (layout.orderOpen = !layout.orderOpen)}
      />
      <IconButton
        icon="pane-right"
        label="{layout.inspectorOpen ? 'Hide' : 'Show'} the inspector"
        onclick={() => (layout.inspectorOpen = !layout.inspectorOpen)}
      />{/if}
  </div>
  {#if view === 'requires'}<Requires
    />{:else if program === null || (inspection.isUnloadable && view === 'device')}<FolderViews
      {view}
    />{:else}<ProcessViews {program} {view} />{/if}
</section>

<style>
  section {
    overflow: hidden;
  }

  .bar {
    gap: 0;
  }
</style>
