<script lang="ts">
  import type { Severity } from '../../src-main/model/finding.ts';
  import Icon from './Icon.svelte';

  const { severity }: { severity: Severity } = $props();
</script>

<span class="row tone-{severity}"><Icon name={severity} />{severity}</span>

<style>
  .row {
    flex: none;
    gap: 5px;
    font-weight: 600;
    text-transform: capitalize;
  }
</style>
