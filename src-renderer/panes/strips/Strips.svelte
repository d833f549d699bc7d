<script lang="ts">
  import { inWindowWords } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { links } from '../../state/links.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import InstallBanner from '../install/InstallBanner.svelte';
  import LinkBanner from '../link/LinkBanner.svelte';
  import UnlinkedStrip from '../link/UnlinkedStrip.svelte';
  import RunStrip from '../runs/RunStrip.svelte';
  import TicketStrip from '../runs/TicketStrip.svelte';
  import EditStrip from './EditStrip.svelte';
  import FailureStrip from './FailureStrip.svelte';
  import FindingsBanner from './FindingsBanner.svelte';
  import InheritedStrip from './InheritedStrip.svelte';
  import RebuiltStrip from './RebuiltStrip.svelte';
  import Strip from './Strip.svelte';
  import TrialStrip from './TrialStrip.svelte';

  const { process, trial } = $derived(inspection);
  // A run's disagreements have a strip of their own.
  const notices = $derived(
    process?.notices.filter(
      (notice) => !process.run?.disagreements.some(({ sentence }) => sentence === notice),
    ) ?? [],
  );
</script>

<div>
  <FailureStrip />
  {#if workspace.opening !== null}
    <Strip label="Opening" tone="note" icon="folder">Opening {workspace.opening}…</Strip>
  {/if}
  <TicketStrip />
  {#if process?.run}<RunStrip run={process.run} />{/if}
  <RebuiltStrip />
  <EditStrip />
  {#if trial && inspection.program !== null}<TrialStrip label={trial.label} />{/if}
  {#if links.isShown}<LinkBanner
    />{:else if inspection.program === null && workspace.roots.length > 0}<InstallBanner />{/if}
  {#if inspection.spec?.link}<UnlinkedStrip />{/if}
  {#if process}
    <InheritedStrip />
    {#each notices as notice (notice)}
      <Strip label={notice} tone="note">{inWindowWords(notice)}</Strip>
    {/each}
    <FindingsBanner report={process.report} />
  {/if}
</div>

<style>
  div {
    flex: none;
    max-height: 55vh;
    overflow: auto;
  }
</style>
