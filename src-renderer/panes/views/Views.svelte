<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { setGraphLayout, showView, toggleAllNeeds } from '../../state/select.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import Tabs from '../../widgets/Tabs.svelte';
  import { panesOf, tabsOf, viewOf } from '../subjects.ts';
  import NoProcess from './NoProcess.svelte';

  const LAYOUTS = [
    { id: 'stack', name: 'Stack', title: 'Boxes by origin, joined by their bindings (t)' },
    { id: 'tree', name: 'Tree', title: 'Who loaded whom (t)' },
  ] as const;

  const { graphLayout } = $derived(place.now);
  const { subject } = $derived(place);
  const { Body, needsProcess } = $derived(viewOf(subject));
</script>

<section class="fill" aria-label="View" data-pane tabindex="-1">
  <div class="bar">
    <Tabs
      label="Views"
      tabs={tabsOf(subject)}
      current={subject.view}
      onchoose={(id) => showView(id)}
    />
    <div class="row tools">
      {#if layout.graph}
        {#if graphLayout === 'tree'}
          <button
            class="tool muted"
            title="Draw every need, and not only the one that loaded each library (a)"
            aria-pressed={place.now.allNeeds}
            onclick={toggleAllNeeds}
          >
            All needs
          </button>
        {/if}
        <div class="row layouts" role="group" aria-label="Layout">
          {#each LAYOUTS as { id, name, title } (id)}
            <button
              class="tool muted"
              {title}
              aria-pressed={graphLayout === id}
              onclick={() => setGraphLayout(id)}
            >
              {name}
            </button>
          {/each}
        </div>
        <IconButton icon="minus" label="Zoom out" key="-" onclick={() => layout.graph?.zoomOut()} />
        <IconButton icon="plus" label="Zoom in" key="+" onclick={() => layout.graph?.zoomIn()} />
        <IconButton icon="fit" label="Zoom to fit" key="0" onclick={() => layout.graph?.fit()} />
      {/if}
      {#if !layout.showsOnePane}
        {#if panesOf(subject).Order}<IconButton
            icon="pane-left"
            label="{layout.orderOpen ? 'Hide' : 'Show'} the load order"
            onclick={() => (layout.orderOpen = !layout.orderOpen)}
          />{/if}
        <IconButton
          icon="pane-right"
          label="{layout.inspectorOpen ? 'Hide' : 'Show'} the inspector"
          onclick={() => (layout.inspectorOpen = !layout.inspectorOpen)}
        />{/if}
    </div>
  </div>
  {#if needsProcess && !inspection.process}<NoProcess />{:else}<Body />{/if}
</section>

<style>
  section {
    overflow: hidden;
  }

  /* Tabs and buttons that do not fit go on a second row. */
  .bar,
  .bar > :global([role='tablist']) {
    flex-wrap: wrap;
    gap: 0;
    height: auto;
  }

  .bar :global([role='tab']),
  .tools {
    height: 31px;
  }

  .bar :global([role='tab']) {
    padding: 0 8px;
  }

  .layouts {
    gap: 0;
  }

  .tools {
    gap: 0;
    margin-left: auto;
  }
</style>
