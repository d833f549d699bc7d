<script lang="ts">
  import type { Finding } from '../../src-main/model/finding.ts';
  import { tryEnvironment } from '../state/select.ts';
  import Icon from './Icon.svelte';

  const { finding }: { finding: Finding } = $props();

  const { tryFix } = $derived(finding);
</script>

{#if tryFix}
  <button
    class="button primary"
    title="See the result without relinking"
    onclick={() => tryEnvironment(tryFix)}
  >
    <Icon name="what-if" size={14} /> Try this fix
  </button>
{/if}
