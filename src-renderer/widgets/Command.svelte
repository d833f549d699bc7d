<script lang="ts">
  import { copy } from '../state/messages.svelte.ts';
  import IconButton from './IconButton.svelte';

  const { text, what = 'the command' }: { text: string; what?: string } = $props();
</script>

<div>
  <code class="grow">{text}</code>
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
</style>
