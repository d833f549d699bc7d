<script lang="ts">
  import type { FileRow } from '../../../src-main/model/index-rows.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import type { View } from '../../state/place.svelte.ts';
  import { isLoadable, openProgram, select } from '../../state/select.ts';
  import FilePicker from '../../widgets/FilePicker.svelte';
  import InstallFindings from '../install/InstallFindings.svelte';
  import WhoNeeds from '../install/WhoNeeds.svelte';
  import LinkLine from '../link/LinkLine.svelte';
  import FolderDevices from './FolderDevices.svelte';
  import InstalledSdks from './InstalledSdks.svelte';
  import SharedNames from './SharedNames.svelte';

  const { view }: { view: View } = $props();

  function open(file: FileRow): void {
    if (isLoadable(file)) openProgram(file.path);
    else select('file', file.path);
  }
</script>

{#if view === 'contested'}
  <SharedNames />
{:else if view === 'findings'}
  <InstallFindings />
{:else if view === 'links'}
  <LinkLine />
{:else if view === 'users'}
  <WhoNeeds />
{:else if view === 'device'}
  <FolderDevices />
{:else}
  <InstalledSdks />
  <p class="hint">Choose a program or library to see how it loads.</p>
  <FilePicker label="Files" only="all" current={inspection.selected('file')} onpick={open} />
{/if}

<style>
  p {
    padding-bottom: 0;
  }
</style>
