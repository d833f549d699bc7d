<script lang="ts">
  import { layout } from '../../state/layout.svelte.ts';
  import { openInOrder } from '../../state/select.ts';
  import { place } from '../../state/place.svelte.ts';
  import FilePicker from '../../widgets/FilePicker.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import Menu from '../../widgets/Menu.svelte';
  import OrderedList from '../../widgets/OrderedList.svelte';

  const order = $derived(place.now.handMadeOrder);
  const change = (handMadeOrder: string[]) => place.go({ handMadeOrder }, 'replace');

  function add(path: string): void {
    if (!order.includes(path)) change([...order, path]);
    layout.menu = null;
  }
</script>

<div class="bar"><h2 class="caption">Hypothetical order</h2></div>
<div class="stack scroll">
  <p class="muted">
    Only a load order has winners. Choose a program, or line up libraries yourself.
  </p>
  <OrderedList label="Hypothetical order" items={order} removable={() => true} onchange={change} />
  <Menu name="add-library" label="Add a library to the order" width={600}>
    {#snippet face()}<Icon name="plus" /> Add library{/snippet}
    <FilePicker label="Libraries to add" mostRows={12} onpick={({ path }) => add(path)} />
  </Menu>
  {#if order.length > 1}
    <button class="button primary" onclick={() => openInOrder(order)}>Show who wins</button>
  {/if}
</div>

<style>
  .stack {
    gap: 8px;
    padding: 10px;
  }

  .primary {
    justify-content: center;
  }
</style>
