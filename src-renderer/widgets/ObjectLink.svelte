<script lang="ts">
  import type { ObjectNumber } from '../../src-main/report/data/process.ts';
  import { selectObject } from '../state/select.ts';
  import ObjectName from './ObjectName.svelte';

  const { number }: { number: ObjectNumber } = $props();
</script>

<button onclick={() => selectObject(number)}><ObjectName {number} /></button>

<style>
  button {
    flex: 0 1 auto;
    min-width: 0;
    max-width: 100%;
    min-height: 24px;
  }

  button:hover {
    color: var(--wins);
  }
</style>
