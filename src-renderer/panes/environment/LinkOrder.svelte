<script lang="ts">
  import type { ProcessView } from '../../../src-main/report/data/process.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { editEnvironment } from '../../state/select.ts';
  import OrderedList from '../../widgets/OrderedList.svelte';
  import Section from '../../widgets/Section.svelte';
  import AddField from './AddField.svelte';

  const { process }: { process: ProcessView } = $props();

  const { linkOrder } = $derived(inspection.environment);
  // Ahead of the reply, so that moves made in quick succession build on each other.
  const order = $derived(
    inspection.load.pending && linkOrder.length >= process.directNeeds.length
      ? linkOrder
      : process.directNeeds,
  );
</script>

<Section title="Link order">
  {#if order.length > 1}<p class="muted">
      Drag a library up, as if it had been linked earlier.
    </p>{/if}
  <OrderedList
    label="Link order"
    items={order}
    removable={(name) => name.includes('/') && linkOrder.includes(name)}
    onchange={(items) => editEnvironment({ linkOrder: items })}
  />
  <AddField
    label="A library to link first"
    onadd={(name) =>
      editEnvironment({ linkOrder: [name, ...linkOrder.filter((other) => other !== name)] })}
  />
  {#if linkOrder.length > 0}
    <button class="link" onclick={() => editEnvironment({ linkOrder: [] })}>
      Back to the order as linked
    </button>
  {/if}
</Section>
