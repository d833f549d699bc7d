<script lang="ts">
  import type { LaunchVerdict } from '../../src-main/api/device.ts';
  import Icon from './Icon.svelte';

  const { verdict, brief = false }: { verdict: LaunchVerdict; brief?: boolean } = $props();

  const TONES = {
    runs: 'good',
    jit: 'warning',
    partial: 'warning',
    'no-image': 'error',
    unknown: 'note',
  } as const;
  const tone = $derived(TONES[verdict.state]);
</script>

<span class="row tone-{tone}" title={verdict.reason}>
  <Icon name={tone} size={14} />
  <span class={{ spoken: brief }}>{verdict.label}</span>
</span>

<style>
  .row {
    flex: none;
    gap: 4px;
  }
</style>
