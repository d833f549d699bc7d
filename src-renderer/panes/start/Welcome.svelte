<script lang="ts">
  import type { WorkspaceView } from '../../../src-main/app/protocol/workspace.ts';
  import { bridge } from '../../state/api.ts';
  import { COMMANDS } from '../../state/commands.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Icon from '../../widgets/Icon.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import ExplainBox from '../runs/ExplainBox.svelte';
  import PidForm from '../runs/PidForm.svelte';

  const { view }: { view: WorkspaceView } = $props();

  let typed = $state('');

  function openTyped(event: SubmitEvent): void {
    event.preventDefault();
    void workspace.open([typed.trim()]);
  }
</script>

<main class="fill scroll">
  <div class="page stack">
    <header class="stack">
      <h1>linkscope</h1>
      <p class="muted">
        See the load order, who wins each symbol and where device code lives, without running the
        program.
      </p>
    </header>

    <div class="target stack">
      <Icon name="folder" size={32} />
      {#if bridge.desktop}
        <h2>Drop a folder, a program, a recording or a build log here</h2>
        <div class="row">
          <button class="button primary" onclick={COMMANDS['open-folder']}>Open folder…</button>
          <button class="button" onclick={COMMANDS['open-file']}>Open program…</button>
        </div>
      {:else}
        <h2>Open a folder, a program, a recording or a build log on the server</h2>
        <form class="row" onsubmit={openTyped}>
          <input
            type="text"
            class="grow mono"
            aria-label="Path"
            placeholder="Path"
            bind:value={typed}
          />
          <button class="button primary" disabled={typed.trim() === ''}>Open</button>
          <button class="button" type="button" onclick={COMMANDS['open-folder']}>Browse…</button>
        </form>
      {/if}
    </div>

    <div class="stack">
      <p><strong>Have an error message?</strong></p>
      <ExplainBox />
    </div>

    <PidForm />

    <div class="example row">
      <p class="grow">
        <strong>Nothing to hand?</strong>
        <span class="muted">Try a small SDK with broken builds, each beside its fix.</span>
      </p>
      <button class="button" onclick={COMMANDS['open-example']}>Open example</button>
    </div>

    {#if view.recent.length > 0}
      <nav aria-label="Recent">
        <h3>Recent</h3>
        {#each view.recent as path (path)}
          <button class="item" onclick={() => workspace.open([path])}><PathText {path} /></button>
        {/each}
      </nav>
    {/if}
  </div>
</main>

<style>
  .page {
    gap: 20px;
    width: min(600px, 100%);
    margin: auto;
    padding: 24px 24px 64px;
  }

  h1 {
    font-size: 28px;
    font-weight: 650;
    letter-spacing: -0.02em;
  }

  header p {
    font-size: 15px;
  }

  .target {
    align-items: center;
    gap: 12px;
    padding: 28px 24px;
    border: 1.5px dashed var(--edge);
    border-radius: 12px;
    background: var(--surface);
  }

  form {
    align-self: stretch;
  }

  .example {
    gap: 16px;
  }

  h3 {
    margin-bottom: 4px;
  }

  .item {
    margin-left: -8px;
  }
</style>
