<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { openProgram } from '../../state/select.ts';

  import FilePicker from '../../widgets/FilePicker.svelte';
  import Icon from '../../widgets/Icon.svelte';
  import Menu from '../../widgets/Menu.svelte';
  import PathText from '../../widgets/PathText.svelte';

  const { program } = $derived(inspection);

  function choose(path: string | null): void {
    layout.menu = null;
    openProgram(path);
  }
</script>

<Menu name="program" label="Choose a program or library" width={600} shrinks>
  {#snippet face()}<span class="name">
      {#if program === null}Choose a program{:else}<PathText path={program} />{/if}
    </span>{/snippet}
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
  .name {
    min-width: 0;
    max-width: 300px;
    font-weight: 600;
  }

  .name :global(.muted) {
    font-weight: normal;
  }
</style>
