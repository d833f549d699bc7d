<script lang="ts">
  import type { LaunchVerdict } from '../../src-main/model/device.ts';
  import Icon from './Icon.svelte';

  /** `text` stands in for the verdict's words, where there is no room for them. */
  const { verdict, text }: { verdict: LaunchVerdict; text?: string } = $props();

  const TONES = {
    runs: 'good',
    jit: 'warning',
    partial: 'warning',
    'no-image': 'error',
    unknown: 'note',
  } as const;
  const tone = $derived(TONES[verdict.state]);
</script>

<span class="row tone-{tone}" title="{verdict.label}: {verdict.reason}">
  <Icon name={tone} size={text ? 12 : 14} />
  {text} <span class={{ spoken: text }}>{verdict.label}</span>
</span>

<style>
  .row {
    flex: none;
    gap: 4px;
  }
</style>
