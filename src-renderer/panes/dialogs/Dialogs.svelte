<script lang="ts">
  import { layout } from '../../state/layout.svelte.ts';
  import { messages } from '../../state/messages.svelte.ts';
  import RunDialog from '../runs/RunDialog.svelte';
  import FolderPicker from './FolderPicker.svelte';
  import Help from './Help.svelte';
  import SkippedFiles from './SkippedFiles.svelte';
  import Uncopied from './Uncopied.svelte';
</script>

{#if messages.uncopied !== null}
  <Uncopied text={messages.uncopied} />
{:else if layout.dialog === 'help'}
  <Help />
{:else if layout.dialog === 'skipped'}
  <SkippedFiles />
{:else if layout.dialog === 'explain' || layout.dialog === 'pid'}
  <RunDialog kind={layout.dialog} />
{:else if layout.dialog === 'open' || layout.dialog === 'add'}
  <FolderPicker add={layout.dialog === 'add'} />
{/if}
