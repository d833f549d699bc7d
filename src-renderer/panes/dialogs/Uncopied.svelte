<script lang="ts">
  import { messages } from '../../state/messages.svelte.ts';
  import Modal from '../../widgets/Modal.svelte';

  const { text }: { text: string } = $props();
</script>

<Modal title="Nothing was copied" onclose={() => (messages.uncopied = null)}>
  <p>The browser does not let this page use the clipboard. Press Ctrl+C to copy the text.</p>
  <textarea
    class="mono"
    aria-label="Text to copy"
    readonly
    value={text}
    onfocus={({ currentTarget }) => currentTarget.select()}></textarea>
</Modal>

<style>
  textarea {
    height: 40vh;
  }
</style>
