<script lang="ts">
  import { printable } from '../../src-main/base/text.ts';
  import type { ObjectNumber } from '../../src-main/report/data/process.ts';
  import { inspection } from '../state/inspection.svelte.ts';
  import NameText from './NameText.svelte';

  const { number }: { number: ObjectNumber } = $props();

  const object = $derived(inspection.objects[number]);
</script>

<span class="row mono" title={object?.path}>
  <span class="number">{number}</span>
  <NameText text={printable(object?.label ?? '')} among={inspection.labels} />
</span>

<style>
  .row {
    gap: 5px;
  }

  .number {
    flex: none;
    min-width: 19px;
    padding: 0 3px;
    border-radius: 4px;
    background: var(--selection);
    color: var(--muted);
    font-size: 11px;
    line-height: 16px;
    text-align: center;
  }
</style>
