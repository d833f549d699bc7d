<script lang="ts">
  import type { Failure } from '../../../src-main/app/protocol/workspace.ts';
  import { call } from '../../state/api.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';

  let typed = $state('');
  let failure = $state.raw<Failure | null>(null);
  const isPid = $derived(/^[1-9]\d{0,9}$/.test(typed.trim()));

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const source = { kind: 'pid', pid: Number(typed) } as const;
    failure = await workspace.enter(`process ${source.pid}`, call('run.open', { source }));
    if (!failure) layout.dialog = null;
  }
</script>

<form class="row wrap" {onsubmit}>
  <p class="grow">
    <strong>Running, or hung?</strong>
    <span class="muted">See what it has loaded, without stopping it.</span>
  </p>
  <input
    type="text"
    class="mono"
    inputmode="numeric"
    aria-label="Process id"
    placeholder="Process id"
    bind:value={typed}
  />
  <button class="button" disabled={!isPid}>Inspect</button>
</form>
{#if failure}<p class="tone-error" role="alert">{failure.message}</p>{/if}

<style>
  input {
    width: 100px;
  }
</style>
