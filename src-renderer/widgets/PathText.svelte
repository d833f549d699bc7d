<script lang="ts">
  import { shortPath } from '../../src-main/app/protocol/shown-path.ts';
  import { baseName } from '../../src-main/base/paths.ts';
  import { printable } from '../../src-main/base/text.ts';
  import { workspace } from '../state/workspace.svelte.ts';

  const { path }: { path: string } = $props();

  const name = $derived(baseName(path));
  const folder = $derived(shortPath(path, workspace.roots).slice(0, -name.length));
</script>

<!-- When room is short, the start of the folder is clipped first and the file name last. -->
<span class="path mono" title={printable(path)}>
  <span class="folder clip muted"><bdi>{printable(folder)}</bdi></span><span class="name clip">
    {printable(name)}
  </span>
</span>

<style>
  .path {
    display: flex;
    min-width: 0;
  }

  .folder {
    direction: rtl;
  }

  bdi {
    direction: ltr;
  }

  .name {
    flex: none;
    max-width: 100%;
  }
</style>
