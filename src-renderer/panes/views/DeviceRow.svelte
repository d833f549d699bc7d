<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, byteSize } from '../../../src-main/base/text.ts';
  import type { ImageGroup, LaunchVerdict } from '../../../src-main/model/device.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { Query } from '../../state/query.svelte.ts';
  import { selectPath } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Icon from '../../widgets/Icon.svelte';
  import ObjectName from '../../widgets/ObjectName.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import Verdict from '../../widgets/Verdict.svelte';
  import Waiting from '../../widgets/Waiting.svelte';
  import DeviceFile from './DeviceFile.svelte';

  interface Props {
    path: string;
    chips: ImageGroup[];
    /** Undefined where it has yet to be asked for. */
    verdict: LaunchVerdict | null | undefined;
    columns: ImageGroup[];
    startsOpen: boolean;
  }

  const { path, chips, verdict, columns, startsOpen }: Props = $props();

  /** All of the file's images, or those of one group. */
  let opened = $state.raw<ImageGroup | 'all' | null>(untrack(() => (startsOpen ? 'all' : null)));
  const { target } = $derived(workspace);
  const needsVerdict = $derived(target.gpu !== null && verdict === undefined);
  const file = new Query('device.file', () => (opened || needsVerdict ? { path, target } : null));
  const launch = $derived(verdict ?? file.fresh?.verdict);
  const object = $derived(inspection.objectAt(path));
  const isSelected = $derived((inspection.library?.path ?? inspection.selected('file')) === path);
  const images = $derived(file.value?.images);

  function toggle(what: ImageGroup | 'all'): void {
    opened = opened === what || (opened && what === 'all') ? null : what;
    selectPath(path);
  }
</script>

<tr class={{ current: isSelected }}>
  <th scope="row">
    <button aria-expanded={opened !== null} onclick={() => toggle('all')}>
      <Icon name={opened ? 'down' : 'right'} size={14} />
      {#if object}<ObjectName number={object.number} />{:else}<PathText {path} />{/if}
    </button>
  </th>
  {#if target.gpu !== null}
    <td>
      {#if launch}<Verdict verdict={launch} />{/if}
    </td>
  {/if}
  {#each columns as { label } (label)}
    {const group = $derived(chips.find((own) => own.label === label))}
    <td class="size">
      {#if group}
        <button
          class="link"
          title="{counted(group.images, 'image')} of {label}"
          onclick={() => toggle(group)}
        >
          {byteSize(group.bytes)}
        </button>
      {:else}
        <span class="muted">–</span>
      {/if}
    </td>
  {/each}
</tr>
{#if opened}
  <tr>
    <td class="opened" colspan={columns.length + (target.gpu === null ? 1 : 2)}>
      {#if images}<DeviceFile
          {path}
          {images}
          group={opened === 'all' ? null : opened}
        />{:else}<Waiting failure={file.failure} />{/if}
    </td>
  </tr>
{/if}

<style>
  th button {
    display: flex;
    width: 100%;
  }

  button {
    height: 26px;
  }

  .size {
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
