<script lang="ts">
  import { counted, printable } from '../../../src-main/base/text.ts';
  import { answer } from '../../state/answer.svelte.ts';
  import { bannerOf } from '../../state/banner.ts';
  import { isAboutKernels, symbolOf } from '../../state/findings.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { links } from '../../state/links.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { stepFinding, traceSymbol, showView, selectFinding } from '../../state/select.ts';
  import { selected } from '../../state/selected.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import Strip from '../strips/Strip.svelte';
  import { panesOf } from '../subjects.ts';
  import FindingAction from './FindingAction.svelte';

  const { report, progress, currency } = $derived(answer.now);
  const { findings } = $derived(answer);
  const { tone, word, text, finding } = $derived(bannerOf(answer.now, selected.finding));
  const { showFindings } = $derived(panesOf(place.subject));

  const isInspectorShown = $derived(
    !place.now.isEditingEnvironment &&
      (layout.showsOnePane ? place.now.pane === 'inspector' : layout.inspectorOpen),
  );
  const symbol = $derived(inspection.process && symbolOf(finding));
  const hasUncheckedKernels = $derived(
    workspace.target.gpu === null && inspection.objects.some(({ device }) => device !== null),
  );
</script>

<Strip
  label="Top finding"
  {tone}
  icon={tone === 'what-if' ? 'good' : undefined}
  {word}
  pending={finding !== null && currency === 'pending'}
>
  <span class={{ muted: !finding && tone !== 'good' }}>{printable(text)}</span>
  {#snippet actions()}
    {#if progress?.filesTotal}
      <progress aria-label="Files checked" value={progress.filesDone} max={progress.filesTotal}
      ></progress>
    {/if}
    {#if report && report.unseen.length > 0}
      <button class="button" title="List what could not be seen" onclick={showFindings}>
        {report.unseen.length.toLocaleString('en-US')} unseen
      </button>
    {/if}
    {#if links.view?.loads}
      <button class="button" onclick={() => links.showOutput()}>Show what it would load</button>
    {/if}
    {#if finding}
      {#if finding !== selected.finding || !isInspectorShown}
        <button class="button" onclick={() => selectFinding(finding)}>Explain</button>
      {:else if symbol !== null}
        <button class="button" onclick={() => traceSymbol(symbol)}>Trace</button>
      {:else if isAboutKernels(finding) && place.subject.view !== 'device'}
        <button class="button" onclick={() => showView('device')}>Show device code</button>
      {/if}
      <FindingAction {finding} />
      {#if findings.length > 1}
        <IconButton
          icon="left"
          label="Previous finding"
          key="N"
          onclick={() => stepFinding(-1, finding)}
        />
        <button class="tool" title="List the findings" onclick={showFindings}>
          {findings.indexOf(finding) + 1} of {findings.length}
        </button>
        <IconButton
          icon="right"
          label="Next finding"
          key="n"
          onclick={() => stepFinding(1, finding)}
        />
      {/if}
    {:else if report}
      {#if hasUncheckedKernels}
        <button
          class="button"
          title="Check whether the device code fits it"
          onclick={() => (layout.menu = 'target')}
        >
          Choose a GPU…
        </button>
      {/if}
      {#if findings.length > 0}
        <button class="button" onclick={showFindings}>{counted(findings.length, 'note')}</button>
      {/if}
    {/if}
  {/snippet}
</Strip>
