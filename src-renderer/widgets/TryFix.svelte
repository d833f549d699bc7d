<script lang="ts">
  import type { Finding } from '../../src-main/model/finding.ts';
  import { inspection } from '../state/inspection.svelte.ts';
  import { links } from '../state/links.svelte.ts';
  import { tryFix } from '../state/what-if.svelte.ts';
  import Icon from './Icon.svelte';

  const { finding }: { finding: Finding } = $props();

  const isLineFix = $derived(finding.correctedLine !== undefined);
</script>

{#if finding.tryFix || isLineFix}
  <button
    class="button primary"
    title="{finding.trial.label}. No file is touched."
    disabled={inspection.load.pending || links.query.pending}
    onclick={() => (isLineFix ? links.edit({ kind: 'fix', finding: finding.id }) : tryFix(finding))}
  >
    <Icon name="what-if" size={14} /> Try this fix
  </button>
{/if}
