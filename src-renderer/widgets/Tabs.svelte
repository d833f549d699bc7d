<script lang="ts" generics="Id extends string">
  interface Props {
    label: string;
    tabs: { id: Id; title: string; count?: string | number }[];
    current: Id;
    onchoose: (id: Id) => void;
  }

  const { label, tabs, current, onchoose }: Props = $props();

  const buttons: HTMLButtonElement[] = $state([]);

  function onkeydown(event: KeyboardEvent, index: number): void {
    if (event.altKey || (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight')) return;
    event.preventDefault();
    const next = (index + (event.key === 'ArrowLeft' ? tabs.length - 1 : 1)) % tabs.length;
    buttons[next]?.focus();
    buttons[next]?.click();
  }
</script>

<div role="tablist" aria-label={label}>
  {#each tabs as { id, title, count }, index (id)}
    <button
      role="tab"
      aria-selected={id === current}
      tabindex={id === current ? 0 : -1}
      bind:this={buttons[index]}
      onclick={() => onchoose(id)}
      onkeydown={(event) => onkeydown(event, index)}
    >
      {title}
      {#if count}<span class="tag">{count}</span>{/if}
    </button>
  {/each}
</div>

<style>
  div {
    display: flex;
    align-self: stretch;
    margin-left: -6px;
  }

  button {
    padding: 0 10px;
    border-radius: 0;
    color: var(--muted);
  }

  button:hover {
    color: var(--text);
  }

  button[aria-selected='true'] {
    box-shadow: inset 0 -2px var(--wins);
    color: var(--text);
  }
</style>
