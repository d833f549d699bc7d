<script lang="ts">
  interface Props {
    label: string;
    /** The side of the window that the resized pane is on. */
    edge: 'left' | 'right' | 'bottom';
    size: number;
  }

  let { label, edge, size = $bindable() }: Props = $props();

  const SMALLEST_PX = 120;
  const KEY_STEP_PX = 24;
  const KEY_STEPS: Record<string, number | undefined> = {
    ArrowLeft: -KEY_STEP_PX,
    ArrowUp: -KEY_STEP_PX,
    ArrowRight: KEY_STEP_PX,
    ArrowDown: KEY_STEP_PX,
  };

  const across = $derived(edge === 'bottom');
  const sign = $derived(edge === 'left' ? 1 : -1);
  const largest = () => Math.round(across ? innerHeight * 0.7 : innerWidth * 0.45);
  const along = (event: PointerEvent) => (across ? event.clientY : event.clientX);
  let drag: { from: number; size: number } | null = null;

  function resize(to: number): void {
    size = Math.round(Math.max(SMALLEST_PX, Math.min(largest(), to)));
  }

  function onpointerdown(event: PointerEvent & { currentTarget: HTMLElement }): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    drag = { from: along(event), size };
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    resize(size + sign * step);
  }
</script>

<!-- A separator that takes the focus is a widget in ARIA, which Svelte's check does not know. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class={{ across }}
  role="separator"
  tabindex="0"
  aria-label={label}
  aria-orientation={across ? 'horizontal' : 'vertical'}
  aria-valuenow={size}
  aria-valuemin={SMALLEST_PX}
  aria-valuemax={largest()}
  {onpointerdown}
  onpointermove={(event) => drag && resize(drag.size + sign * (along(event) - drag.from))}
  onlostpointercapture={() => (drag = null)}
  {onkeydown}
></div>

<style>
  div {
    position: relative;
    z-index: 4;
    flex: 0 0 1px;
    background: var(--rule);
    cursor: col-resize;
    touch-action: none;
  }

  div::after {
    position: absolute;
    inset: 0 -3px;
    content: '';
  }

  .across {
    cursor: row-resize;
  }

  .across::after {
    inset: -3px 0;
  }

  div:is(:hover, :focus-visible) {
    background: var(--wins);
    outline: 1px solid var(--wins);
    outline-offset: 0;
  }
</style>
