<script lang="ts">
  import type { DesktopBridge } from '../../../src-main/app/protocol/bridge.ts';
  import { workspace } from '../../state/workspace.svelte.ts';

  const { desktop }: { desktop: DesktopBridge } = $props();

  let hovering = $state(false);

  function ondragover(event: DragEvent): void {
    hovering = event.dataTransfer?.types.includes('Files') ?? false;
    if (hovering) event.preventDefault();
  }

  function ondrop(event: DragEvent): void {
    event.preventDefault();
    hovering = false;
    const files = [...(event.dataTransfer?.files ?? [])];
    void workspace.open(
      files.map((file) => desktop.pathOfDropped(file)),
      event.shiftKey,
    );
  }
</script>

<svelte:window
  {ondragover}
  {ondrop}
  ondragleave={(event) => (hovering &&= event.relatedTarget !== null)}
/>

{#if hovering}
  <div>
    <h2>Drop to open</h2>
    {#if workspace.roots.length > 0}<p>Hold Shift to add it to what is open</p>{/if}
  </div>
{/if}

<style>
  div {
    position: fixed;
    inset: 8px;
    z-index: 30;
    display: grid;
    place-content: center;
    border: 2px dashed var(--wins);
    border-radius: 12px;
    background: color-mix(in srgb, var(--wins-tint) 92%, transparent);
    text-align: center;
    pointer-events: none;
  }
</style>
