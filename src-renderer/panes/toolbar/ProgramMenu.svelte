<script lang="ts">
  import { baseName, shortPath } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { openProgram } from '../../state/select.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import FilePicker from '../../widgets/FilePicker.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import Menu from '../../widgets/Menu.svelte';

  const { program } = $derived(inspection);
  // Builds of one program differ by their folder, so that much of the path is shown.
  const name = $derived.by(() => {
    if (program === null) return 'Choose a program';
    const path = shortPath(program, workspace.roots);
    return path === program ? baseName(path) : path.split('/').slice(-3).join('/');
  });

  function choose(path: string | null): void {
    layout.menu = null;
    openProgram(path);
  }
</script>

<Menu name="program" label="Choose a program or library" width={600}>
  {#snippet face()}<strong class="clip">{name}</strong>{/snippet}
  <FilePicker
    label="Programs and libraries"
    current={program}
    mostRows={14}
    onpick={({ path }) => choose(path)}
  />
  {#if program !== null}
    <button class="item" onclick={() => choose(null)}>
      <Icon name="folder" /> Show the whole folder, with no program
    </button>
  {/if}
</Menu>

<style>
  strong {
    max-width: 260px;
  }
</style>
