<script lang="ts">
  import { importNames, withImportsFirst } from '../../../src-main/model/import-order.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { tryChange } from '../../state/what-if.svelte.ts';
  import OrderedList from '../../widgets/OrderedList.svelte';

  const calls = $derived(inspection.environment.dlopen);
  const names = $derived(importNames(calls));

  /** Only those up to the last that moved, so that the calls after them keep their places. */
  function reorder(wanted: string[]): void {
    const moved = wanted.slice(
      0,
      wanted.findLastIndex((name, at) => name !== names[at]),
    );
    tryChange('Another import order', { environment: { dlopen: withImportsFirst(calls, moved) } });
  }
</script>

{#if names.length > 1}
  <div class="stack">
    <h3>Try another import order</h3>
    <OrderedList label="Import order" items={names} removable={() => false} onchange={reorder} />
  </div>
{/if}
