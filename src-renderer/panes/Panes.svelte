<script lang="ts">
  import { inspection } from '../state/inspection.svelte.ts';
  import { layout } from '../state/layout.svelte.ts';
  import { links } from '../state/links.svelte.ts';
  import { place } from '../state/place.svelte.ts';
  import Splitter from '../widgets/Splitter.svelte';
  import Drawer from './drawer/Drawer.svelte';
  import EnvironmentEditor from './environment/EnvironmentEditor.svelte';
  import Inspector from './inspector/Inspector.svelte';
  import HandMadeOrder from './order/HandMadeOrder.svelte';
  import LoadOrder from './order/LoadOrder.svelte';
  import Views from './views/Views.svelte';

  const isStale = $derived(inspection.process !== null && inspection.currency === 'stale');
  const pending = $derived(inspection.process !== null && inspection.load.pending);
</script>

{#snippet order(width: number | null)}
  <section
    class={width ? 'side' : 'fill'}
    aria-label="Load order"
    data-pane
    tabindex="-1"
    style:width={width && `${width}px`}
  >
    {#if inspection.program === null}<HandMadeOrder />{:else}<LoadOrder />{/if}
  </section>
{/snippet}

{#snippet inspector(width: number | null)}
  <section
    class={width ? 'side' : 'fill'}
    aria-label="Inspector"
    data-pane
    tabindex="-1"
    style:width={width && `${width}px`}
  >
    {#if layout.editingEnvironment}<EnvironmentEditor />{:else}<Inspector />{/if}
  </section>
{/snippet}

<main class={{ stale: isStale }}>
  {#if !layout.showsOnePane}
    <div class={['fill', { pending }]}>
      <div class="upper">
        {#if layout.orderOpen && !links.isShown}
          {@render order(layout.orderWidth)}
          <Splitter label="Width of the load order" edge="left" bind:size={layout.orderWidth} />
        {/if}
        <Views />
      </div>
      <!-- A link line has its own lists. The drawer comes back for a search of the index. -->
      {#if !links.isShown || place.now.search.text !== ''}
        {#if layout.drawerOpen}
          <Splitter label="Height of the drawer" edge="bottom" bind:size={layout.drawerHeight} />
        {/if}
        <Drawer />
      {/if}
    </div>
    {#if layout.inspectorOpen}
      <Splitter label="Width of the inspector" edge="right" bind:size={layout.inspectorWidth} />
      {@render inspector(layout.inspectorWidth)}
    {/if}
  {:else if layout.onlyPane === 'inspector'}
    {@render inspector(null)}
  {:else}
    <div class={['fill', { pending }]}>
      {#if layout.onlyPane === 'order'}{@render order(null)}
      {:else if layout.onlyPane === 'view'}<Views />
      {:else}<Drawer />{/if}
    </div>
  {/if}
</main>

<style>
  main,
  .upper {
    display: flex;
    flex: 1;
    min-height: 0;
  }

  .side {
    display: flex;
    flex: none;
    flex-direction: column;
    max-width: 45vw;
  }

  .stale {
    filter: grayscale(1);
  }
</style>
