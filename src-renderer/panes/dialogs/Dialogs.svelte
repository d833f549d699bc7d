<script lang="ts">
  import { layout } from '../../state/layout.svelte.ts';
  import FolderPicker from './FolderPicker.svelte';
  import Help from './Help.svelte';
  import SkippedFiles from './SkippedFiles.svelte';
</script>

{#if layout.dialog === 'help'}
  <Help />
{:else if layout.dialog === 'skipped'}
  <SkippedFiles />
{:else if layout.dialog !== null}
  <FolderPicker add={layout.dialog === 'add'} />
{/if}
