<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';
  import { install } from '../../state/install.svelte.ts';
  import { links } from '../../state/links.svelte.ts';
  import { place } from '../../state/place.svelte.ts';
  import { clearSelection, showOverview } from '../../state/select.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import InstallFindingDetails from '../install/InstallFindingDetails.svelte';
  import LinkDetails from '../link/LinkDetails.svelte';
  import LinkOverview from '../link/LinkOverview.svelte';
  import FileDetails from './FileDetails.svelte';
  import FindingDetails from './FindingDetails.svelte';
  import KernelDetails from './KernelDetails.svelte';
  import LibraryDetails from './LibraryDetails.svelte';
  import MissingDetails from './MissingDetails.svelte';
  import NameDetails from './NameDetails.svelte';
  import Overview from './Overview.svelte';
  import Trace from './Trace.svelte';

  const { finding, library, missing, traced, process } = $derived(inspection);
  const file = $derived(inspection.selected('file'));
  const kernel = $derived(inspection.selected('kernel'));
  const name = $derived(inspection.selected('name'));
  const title = $derived.by(() => {
    if (finding || install.finding || links.finding) return 'Finding';
    if (links.traced !== null) return 'Trace';
    if (library || missing) return library?.role === 'program' ? 'Program' : 'Library';
    if (file !== null) return 'File';
    if (kernel !== null) return 'Kernel';
    if (name !== null) return 'Symbol';
    return process && traced !== null ? 'Trace' : 'Overview';
  });
  const subject = $derived(`${title} ${place.now.selection?.id ?? traced}`);

  let body: HTMLElement;
  $effect(() => {
    void subject;
    body.scrollTop = 0;
  });
</script>

<div class="bar">
  <h2 class="caption grow">{title}</h2>
  <IconButton
    icon="left"
    label="Back"
    key="Alt+←"
    disabled={!place.canGoBack}
    onclick={() => history.back()}
  />
  {#if title !== 'Overview'}
    <IconButton icon="note" label="Show the overview" key="o" onclick={showOverview} />
    <IconButton icon="close" label="Clear the selection" key="Esc" onclick={clearSelection} />
  {/if}
</div>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (so that keys can scroll it) -->
<div
  class={['fill scroll', { pending: process && inspection.load.pending }]}
  role="group"
  aria-label={title}
  tabindex="0"
  bind:this={body}
>
  {#if finding}
    <FindingDetails {finding} />
    {#if traced !== null}<Trace heading="Trace" />{/if}
  {:else if install.finding}
    <InstallFindingDetails finding={install.finding} />
  {:else if links.finding || links.traced !== null}
    <LinkDetails />
  {:else if library}
    <LibraryDetails object={library} />
  {:else if missing}
    <MissingDetails {missing} />
  {:else if file !== null}
    <FileDetails path={file} />
  {:else if kernel !== null}
    <KernelDetails {kernel} />
  {:else if name !== null}
    <NameDetails {name} />
  {:else if title === 'Trace'}
    <Trace />
  {:else if links.isShown}
    <LinkOverview />
  {:else}
    <Overview />
  {/if}
</div>
