<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import Section from '../../widgets/Section.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import KernelHolders from './KernelHolders.svelte';
  import NameHeading from './NameHeading.svelte';

  const { kernel }: { kernel: string } = $props();

  // The process may load files outside the open folders, and the folders hold files it does not load.
  const trace = new Query('process.trace', () => inspection.about({ symbol: kernel }));
  const indexed = new Query('device.holders', () => ({ kernel }));
  const named = new Query('index.search', () => ({ pattern: kernel, offset: 0, limit: 20 }));

  const loaded = $derived(trace.fresh?.kernels ?? []);
  const holders = $derived([
    ...loaded,
    ...(indexed.fresh ?? []).filter(({ path }) => !loaded.some((holder) => holder.path === path)),
  ]);
  const match = $derived(named.fresh?.rows.find(({ symbol }) => symbol === kernel));
</script>

<Section>
  <NameHeading
    symbol={{ name: kernel, readable: match?.readable ?? trace.fresh?.readable ?? kernel }}
  />
</Section>
{#if holders.length > 0}
  <KernelHolders {holders} />
{:else if indexed.fresh && !trace.pending}
  <p class="hint">No image that could be decoded holds this kernel.</p>
{:else}
  <Waiting failure={indexed.failure} />
{/if}
