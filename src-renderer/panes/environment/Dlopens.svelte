<script lang="ts">
  import type { Dlopen } from '../../../src-main/model/environment.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { editEnvironment } from '../../state/select.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import PathText from '../../widgets/PathText.svelte';
  import Section from '../../widgets/Section.svelte';
  import AddField from './AddField.svelte';

  const FLAGS = ['global', 'deepbind'] as const;
  const calls = $derived(inspection.environment.dlopen);
  const change = (dlopen: Dlopen[]) => editEnvironment({ dlopen });
</script>

<Section title="Opened with dlopen">
  {#each calls as call, index (index)}
    {const error = $derived(inspection.process?.dlopens[index]?.error)}
    <div class="row">
      <span class="grow"><PathText path={call.name} /></span>
      {#each FLAGS as flag (flag)}
        <label class="row">
          <input
            type="checkbox"
            checked={call[flag]}
            onchange={() => change(calls.with(index, { ...call, [flag]: !call[flag] }))}
          />
          {flag}
        </label>
      {/each}
      <IconButton
        icon="close"
        label="Remove {call.name}"
        onclick={() => change(calls.toSpliced(index, 1))}
      />
    </div>
    {#if error}<p class="tone-error">{error}</p>{/if}
  {/each}
  <AddField
    label="A plug-in or Python extension"
    onadd={(name) => change([...calls, { name, global: false, deepbind: false }])}
  />
</Section>

<style>
  label {
    flex: none;
    gap: 2px;
    min-height: 24px;
  }
</style>
