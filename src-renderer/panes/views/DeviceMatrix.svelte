<script lang="ts">
  import { machineCodeFits, smParts } from '../../../src-main/facts/gpu-generations.ts';
  import type { ImageGroup, LaunchVerdict } from '../../../src-main/model/device.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import ImageTags from '../../widgets/ImageTags.svelte';
  import { keptScroll } from '../../widgets/kept.ts';
  import DeviceRow from './DeviceRow.svelte';

  interface Props {
    files: { path: string; chips: ImageGroup[]; verdict?: LaunchVerdict | null }[];
  }

  const { files }: Props = $props();

  const STYLES = ['machine', 'jit', 'undecoded'];
  // AMD counts in hexadecimal: gfx90a comes after gfx908.
  const sortKey = ({ label }: ImageGroup) =>
    label.replace(/(?<=^gfx)[\da-f]+/, (hex) => String(parseInt(hex, 16)));
  const { gpu } = $derived(workspace.target);
  const targetArch = $derived(workspace.view?.targetArch ?? '');

  /** Machine code for the target, or for an earlier GPU of its generation. It comes first. */
  function isForTarget({ arch, style }: ImageGroup): boolean {
    const [own, wanted] = [smParts(arch), smParts(targetArch)];
    if (!own || !wanted) return arch === targetArch;
    const fits = style === 'machine' && own.suffix !== 'a' && machineCodeFits(own.sm, wanted.sm);
    return own.sm === wanted.sm || fits;
  }

  const columns = $derived(
    files
      .flatMap(({ chips }) => chips)
      .filter((group, index, all) => all.findIndex(({ label }) => label === group.label) === index)
      .sort(
        (a, b) =>
          Number(isForTarget(b)) - Number(isForTarget(a)) ||
          STYLES.indexOf(a.style) - STYLES.indexOf(b.style) ||
          sortKey(a).localeCompare(sortKey(b), 'en', { numeric: true }),
      ),
  );
</script>

<div class="hint row">
  <span class="clip grow">
    Filled: machine code. Outlined: compiled by the driver.{columns.some(isForTarget)
      ? ` The columns for ${gpu} come first.`
      : ''}
  </span>
  {#if gpu === null}
    <button class="link" onclick={() => (layout.menu = 'target')}>Will it run on my GPU?</button>
  {/if}
</div>
<div class="fill scroll table" {@attach keptScroll('device code')}>
  <table class="matrix" aria-label="Device code by file and architecture">
    <thead>
      <tr>
        <th scope="col" class="muted">File</th>
        {#if gpu !== null}<th scope="col" class="muted verdict">On {gpu}</th>{/if}
        {#each columns as group (group.label)}
          <th scope="col" class={['size', { target: isForTarget(group) }]}>
            <ImageTags chips={[group]} />
          </th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each files as { path, chips, verdict } (path)}
        <DeviceRow {path} {chips} {verdict} {columns} startsOpen={files.length === 1} />
      {/each}
    </tbody>
  </table>
</div>

<style>
  .table {
    container-type: inline-size;
  }

  .verdict {
    text-align: left;
  }

  .target {
    --row: var(--wins-tint);
  }

  .size {
    text-align: right;
  }
</style>
