<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import { baseName } from '../../state/format.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { workspace } from '../../state/workspace.svelte.ts';
  import Section from '../../widgets/Section.svelte';
  import Facts from './Facts.svelte';

  const { process, objects } = $derived(inspection);
  const withDeviceCode = $derived(objects.filter(({ device }) => device !== null).length);
</script>

{#if process}
  <Section>
    <h2>{baseName(process.spec.program)}</h2>
    <p class="mono muted">{process.spec.program}</p>
    <Facts
      facts={{
        Loads: counted(objects.length - 1, 'library', 'libraries'),
        Binds: counted(process.bindingCount, 'reference'),
        'Device code': withDeviceCode > 0 ? `in ${counted(withDeviceCode, 'file')}` : 'none',
        Environment: process.environmentSummary,
      }}
    />
  </Section>
  <Section title="Where to look">
    <p><strong>Click a symbol</strong> to trace its lookup, step by step.</p>
    <p><strong>Click a library</strong> to see why that file was chosen, and who uses it.</p>
    <p><strong>Choose a lens</strong> to count winners and shadowed definitions on the graph.</p>
  </Section>
  <Section title="What files cannot tell">
    <p class="muted">{process.report.unknowable}</p>
  </Section>
{:else if inspection.program === null || inspection.isUnloadable}
  <Section title={workspace.view?.snapshot ? 'Snapshot of' : 'Open now'}>
    {#each workspace.roots as root (root)}<p class="mono">{root}</p>{/each}
  </Section>
{/if}
{#if inspection.program === null}
  <Section title="Where to look">
    <p><strong>Files:</strong> choose a program to see its load order, winners and findings.</p>
    <p><strong>Contested:</strong> the names that several of these libraries export.</p>
    <p><strong>Device code:</strong> which files hold code for which GPU.</p>
  </Section>
{/if}
