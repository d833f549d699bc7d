<script lang="ts">
  import { listed } from '../../../src-main/base/text.ts';
  import { shortPath } from '../../state/format.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Some from '../../widgets/Some.svelte';

  /** What an answer about a whole install leaves out. */
  interface Props {
    skipped: { path: string; reason: string }[];
    leftOut: string[];
  }

  const { skipped, leftOut }: Props = $props();
</script>

{#if leftOut.length > 0}
  <p class="tone-warning">
    Incomplete: {listed(leftOut)} of your environment is outside the served folders, and was not read.
  </p>
{/if}
<Some items={skipped} most={3}>
  {#snippet each({ path, reason })}
    <p>Not checked: {shortPath(path, workspace.roots)}: {reason}</p>
  {/snippet}
</Some>
