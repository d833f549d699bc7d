<script lang="ts">
  import { AS_LINKED } from '../../../src-main/model/environment.ts';
  import { same } from '../../state/api.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { editEnvironment } from '../../state/select.ts';
  import IconButton from '../../widgets/IconButton.svelte';
  import OrderedList from '../../widgets/OrderedList.svelte';
  import Section from '../../widgets/Section.svelte';
  import AddField from './AddField.svelte';
  import Dlopens from './Dlopens.svelte';
  import LinkOrder from './LinkOrder.svelte';
  import PasteBox from './PasteBox.svelte';

  type ListField = 'libraryPath' | 'preload' | 'hwcaps';

  const { environment, process } = $derived(inspection);

  function append(field: ListField, text: string): void {
    editEnvironment({ [field]: [...environment[field], ...text.split(':').filter(Boolean)] });
  }
</script>

{#snippet list(field: ListField, title: string, prompt: string)}
  <Section {title}>
    <OrderedList
      label={title}
      items={environment[field]}
      removable={() => true}
      onchange={(items) => editEnvironment({ [field]: items })}
    />
    <AddField label={prompt} onadd={(text) => append(field, text)} />
  </Section>
{/snippet}

<div class="bar">
  <h2 class="caption grow">Environment</h2>
  {#if !same(environment, AS_LINKED)}
    <button class="tool" onclick={() => editEnvironment(AS_LINKED)}>Clear all</button>
  {/if}
  <IconButton
    icon="close"
    label="Close the environment"
    key="Esc"
    onclick={() => layout.editEnvironment(false)}
  />
</div>
<div class="fill scroll">
  <Section>
    <p class="muted">
      Changes show at once and touch no file. All but the link order are remembered for this folder.
    </p>
    <PasteBox />
  </Section>
  {#if process}<LinkOrder {process} />{/if}
  {@render list('libraryPath', 'LD_LIBRARY_PATH', 'A folder, or A:B')}
  {@render list('preload', 'LD_PRELOAD', 'A library to preload')}
  <Dlopens />
  {@render list('hwcaps', 'CPU of the compute node', 'A level such as x86-64-v3')}
</div>
