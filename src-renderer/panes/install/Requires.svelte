<script lang="ts">
  import { shortPath } from '../../../src-main/app/protocol/shown-path.ts';
  import { counted, listed } from '../../../src-main/base/text.ts';
  import {
    BOUND_KINDS,
    BOUND_NAMES,
    NO_BOUND,
    expectedLibraries,
    gpuSentence,
  } from '../../../src-main/model/requirements.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { installSetting } from '../../state/install.svelte.ts';
  import { LongQuery } from '../../state/long-query.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import FileLink from '../../widgets/FileLink.svelte';
  import Some from '../../widgets/Some.svelte';
  import Verdict from '../../widgets/Verdict.svelte';
  import { keptScroll } from '../../widgets/kept.ts';
  import UnseenList from '../findings/UnseenList.svelte';
  import Progress from './Progress.svelte';
  import SkippedPaths from './SkippedPaths.svelte';

  const USUAL_GPUS = ['V100', 'T4', 'A100', 'L40S', 'H100', 'B200', 'MI250X', 'MI300A'];

  const gpus = $derived([...new Set([workspace.target.gpu ?? [], USUAL_GPUS].flat())]);
  const query = new LongQuery('install.requires', () => ({
    ...installSetting(),
    spec: inspection.spec,
    gpus,
  }));
  const { result } = $derived(query);
</script>

{#if !result}
  <Progress title="Reading what the files ask for" {query} />
{:else}
  <div class="fill scroll" {@attach keptScroll('requires')}>
    <UnseenList unseen={result.unseen} isInset />
    <table aria-label="Least requirements">
      <thead>
        <tr class="caption"><th>Needs</th><th>At least</th><th>Set by</th></tr>
      </thead>
      <tbody>
        {#each BOUND_KINDS as kind (kind)}
          {const bound = $derived(result.bounds[kind])}
          {#if bound}
            <tr>
              <th>{BOUND_NAMES[kind]}</th>
              <td><strong>{bound.value}</strong></td>
              <td>
                <div class="row wrap">
                  <Some items={bound.files} most={1}>
                    {#snippet each(path)}<FileLink {path} />{/snippet}
                  </Some>
                </div>
                <p class="muted">
                  {bound.reason}{bound.metBy
                    ? `; met by ${shortPath(bound.metBy, workspace.roots)}`
                    : ''}
                </p>
              </td>
            </tr>
          {:else if kind !== 'cxxabi'}
            <tr>
              <th>{BOUND_NAMES[kind]}</th>
              <td class="muted">–</td>
              <td class="muted">{NO_BOUND[kind]}</td>
            </tr>
          {/if}
        {/each}
      </tbody>
    </table>
    {#if result.gpus.some(({ files }) => files.length > 0)}
      <table aria-label="GPUs">
        <thead>
          <tr class="caption"><th>GPU</th><th>Kernels</th><th>Why</th></tr>
        </thead>
        <tbody>
          {#each result.gpus as verdict (verdict.gpu)}
            <tr>
              <th>{verdict.gpu}</th>
              <td><Verdict {verdict} /></td>
              <td class="muted">{gpuSentence(verdict)}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    {/if}
    <div class="hint stack">
      {#each expectedLibraries(result) as { label, names } (label)}
        <p>{label}: <span class="mono">{names.join(', ')}</span></p>
      {/each}
      <SkippedPaths skipped={result.skipped} />
      <p>Read {counted(result.files.length, 'file')}, built for {listed(result.architectures)}.</p>
    </div>
  </div>
{/if}

<style>
  table {
    flex: none;
    width: 100%;
    margin-bottom: 10px;
    border-spacing: 0;
    table-layout: fixed;
  }

  th,
  td {
    padding: 6px 12px;
    overflow-wrap: anywhere;
    border-bottom: 1px solid var(--rule);
    text-align: left;
    vertical-align: baseline;
  }

  thead th:nth-child(1) {
    width: 112px;
  }

  thead th:nth-child(2) {
    width: 150px;
  }

  tbody th {
    font-weight: normal;
  }

  .row {
    gap: 0 12px;
  }
</style>
