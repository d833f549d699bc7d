<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { install } from '../../state/install.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Strip from '../strips/Strip.svelte';

  const LABEL = 'Findings of the whole install';
  const WORDS = { error: 'Error', warning: 'Warning' };

  const { result, progress, failure, leftOut } = $derived(install.check);
  const loud = $derived(result?.findings.filter(({ severity }) => severity !== 'note') ?? []);
  const [worst] = $derived(loud);
  const isPartial = $derived(
    result !== null && result.incomplete.length + result.skipped.length + leftOut.length > 0,
  );

  function show(): void {
    place.go({ view: 'findings', selection: worst ? { kind: 'finding', id: worst.id } : null });
  }
</script>

{#snippet actions()}
  {#if result && place.now.view !== 'findings'}
    <button class="button" onclick={show}>
      {result.findings.length > 0
        ? `Show ${counted(result.findings.length, 'finding')}`
        : 'Details'}
    </button>
  {/if}
{/snippet}

{#if failure}
  <Strip label={LABEL} tone="note" word="Not checked">
    <span class="muted">{failure.message}</span>
  </Strip>
{:else if !result}
  <Strip label={LABEL} tone="note" word="Checking">
    <span class="muted">Every program, library, plug-in and Python extension here…</span>
    {#snippet actions()}
      {#if progress}
        <progress aria-label="Files checked" value={progress.filesDone} max={progress.filesTotal}
        ></progress>
      {/if}
    {/snippet}
  </Strip>
{:else if workspace.stale.length > 0}
  <Strip label={LABEL} tone="note" word="Out of date" {actions}>
    <span class="muted">Files have changed since they were checked.</span>
  </Strip>
{:else if worst && worst.severity !== 'note'}
  <Strip label={LABEL} tone={worst.severity} word={WORDS[worst.severity]} {actions}>
    {worst.message}
  </Strip>
{:else}
  <Strip
    label={LABEL}
    tone={isPartial ? 'note' : 'good'}
    word="No errors or warnings{isPartial ? ' in what could be read' : ''}"
    {actions}
  >
    <span class="muted">{result.checked}</span>
  </Strip>
{/if}
