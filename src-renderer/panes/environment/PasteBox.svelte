<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { call } from '../../state/api.ts';
  import { messages } from '../../state/messages.svelte.ts';
  import { editEnvironment } from '../../state/select.ts';

  let text = $state('');
  let result = $state('');

  async function apply(): Promise<void> {
    const parsed = messages.unwrap(await call('environment.parse', { text }));
    if (!parsed) return;
    const { libraryPath, preload } = parsed;
    if (libraryPath.length + preload.length === 0) {
      result = 'This text sets neither LD_LIBRARY_PATH nor LD_PRELOAD.';
      return;
    }
    editEnvironment({ libraryPath, preload });
    result = `Kept ${counted(libraryPath.length, 'folder')} and ${counted(preload.length, 'preload')}.`;
    text = '';
  }
</script>

<details>
  <summary>Paste the output of <code>env</code></summary>
  <div class="stack">
    <textarea
      class="mono"
      aria-label="Output of env"
      placeholder="Run env in the job, or copy its export lines. Only the loader’s variables are kept."
      spellcheck="false"
      bind:value={text}></textarea>
    <div class="row">
      <button class="button" disabled={text.trim() === ''} onclick={apply}>Apply</button>
      <p class="muted" role="status">{result}</p>
    </div>
  </div>
</details>

<style>
  .stack {
    margin-top: 6px;
  }
</style>
