<script lang="ts">
  import { inspection } from '../state/inspection.svelte.ts';
  import { layout } from '../state/layout.svelte.ts';
  import Splitter from '../widgets/Splitter.svelte';
  import Drawer from './drawer/Drawer.svelte';
  import EnvironmentEditor from './environment/EnvironmentEditor.svelte';
  import Inspector from './inspector/Inspector.svelte';
  import HandMadeOrder from './order/HandMadeOrder.svelte';
  import LoadOrder from './order/LoadOrder.svelte';
  import Views from './views/Views.svelte';

  const currency = $derived(inspection.process ? inspection.currency : 'current');
</script>

<main class={{ stale: currency === 'stale' }}>
  <div class={['fill', { pending: inspection.process && inspection.load.pending }]}>
    <div class="upper">
      {#if layout.orderOpen}
        <section
          class="side"
          aria-label="Load order"
          data-pane
          tabindex="-1"
          style:width="{layout.orderWidth}px"
        >
          {#if inspection.program === null}<HandMadeOrder />{:else}<LoadOrder />{/if}
        </section>
        <Splitter label="Width of the load order" edge="left" bind:size={layout.orderWidth} />
      {/if}
      <Views />
    </div>
    {#if layout.drawerOpen}
      <Splitter label="Height of the drawer" edge="bottom" bind:size={layout.drawerHeight} />
    {/if}
    <Drawer />
  </div>
  {#if layout.inspectorOpen}
    <Splitter label="Width of the inspector" edge="right" bind:size={layout.inspectorWidth} />
    <section
      class="side"
      aria-label="Inspector"
      data-pane
      tabindex="-1"
      style:width="{layout.inspectorWidth}px"
    >
      {#if layout.editingEnvironment}<EnvironmentEditor />{:else}<Inspector />{/if}
    </section>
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
