<script lang="ts">
  import type { Snippet } from 'svelte';
  import { layout } from '../state/layout.svelte.ts';
  import IconButton from './IconButton.svelte';

  interface Props {
    title: string;
    onclose?: () => void;
    children: Snippet;
  }

  const { title, onclose = () => (layout.dialog = null), children }: Props = $props();

  let dialog: HTMLDialogElement;
  $effect(() => {
    dialog.showModal();
    dialog.querySelector<HTMLElement>('input, textarea')?.focus();
  });
</script>

<dialog aria-label={title} closedby="any" bind:this={dialog} {onclose}>
  <div class="stack">
    <div class="row">
      <h2 class="grow">{title}</h2>
      <IconButton icon="close" label="Close" key="Esc" onclick={() => dialog.close()} />
    </div>
    {@render children()}
  </div>
</dialog>

<style>
  dialog {
    width: 760px;
    padding: 0;
    border: 1px solid var(--edge);
    border-radius: 10px;
    background: var(--background);
    box-shadow: var(--shadow);
    color: inherit;
  }

  dialog::backdrop {
    background: rgb(0 0 0 / 0.35);
  }

  .stack {
    gap: 12px;
    padding: 14px 18px 18px;
  }
</style>
