<script lang="ts">
  import { copy } from '../state/messages.svelte.ts';
  import IconButton from './IconButton.svelte';

  const { text, what = 'the command' }: { text: string; what?: string } = $props();
</script>

<div>
  <!-- Word by word, or a line would break after the hyphen that starts a flag. -->
  <code class="grow">
    {#each text.split(/(?<=\s)/) as word, index (index)}<span>{word}</span>{/each}
  </code>
  <IconButton icon="copy" label="Copy {what}" onclick={() => copy(text, what)} />
</div>

<style>
  div {
    display: flex;
    align-items: start;
    padding: 1px 1px 1px 8px;
    border: 1px solid var(--rule);
    border-radius: 6px;
    background: var(--surface);
  }

  code {
    padding: 4px 0;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  span {
    display: inline-block;
    vertical-align: top;
  }
</style>
