<script lang="ts">
  import type { GraphNode } from './layout.ts';
  import type { Palette } from './palette.ts';
  import type { Side } from './viewport.ts';

  interface Props {
    side: Side;
    /** Nearest first. */
    nodes: GraphNode[];
    palette: Palette;
    onclick: () => void;
  }

  const ARROWS: Record<Side, string> = { top: '↑', bottom: '↓', left: '←', right: '→' };

  const { side, nodes, palette, onclick }: Props = $props();
  const more = $derived(nodes.length > 1 ? ` +${nodes.length - 1}` : '');
</script>

<button
  type="button"
  class={side}
  title="Out of view: click to show"
  style:color={palette.background}
  style:background={palette.muted}
  {onclick}
>
  {ARROWS[side]}
  {nodes[0]?.number}
  {nodes[0]?.label}{more}
</button>

<style>
  button {
    position: absolute;
    height: 24px;
    padding: 0 10px;
    border: none;
    border-radius: 12px;
    font: inherit;
    font-size: 11px;
    white-space: nowrap;
    cursor: pointer;
  }

  .top,
  .bottom {
    left: 50%;
    translate: -50%;
  }

  .top {
    top: 6px;
  }

  .bottom {
    bottom: 6px;
  }

  .left,
  .right {
    bottom: 36px;
  }

  .left {
    left: 6px;
  }

  .right {
    right: 6px;
  }
</style>
