<script lang="ts">
  import type { Finding } from '../../src-main/model/finding.ts';
  import { inspection } from '../state/inspection.svelte.ts';
  import { tryFix } from '../state/what-if.svelte.ts';
  import Icon from './Icon.svelte';

  const { finding }: { finding: Finding } = $props();
</script>

{#if finding.tryFix}
  <button
    class="button primary"
    title="{finding.trial.label}. No file is touched."
    disabled={inspection.load.pending}
    onclick={() => tryFix(finding)}
  >
    <Icon name="what-if" size={14} /> Try this fix
  </button>
{/if}
