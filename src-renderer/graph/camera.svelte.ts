import { select, zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from 'd3';
import { ROW, type Size } from '../../src-main/report/svg/graph/metrics.ts';
import { positions } from '../state/positions.svelte.ts';
import { SCALES, keptInSight, scrolled } from './viewport.ts';

export const ZOOM_STEP = 1.25;
const ZOOM_PER_PIXEL = 0.01;
/** A pinch sends many small turns and a mouse wheel a few large ones. */
const LARGEST_TURN = 30;

/** Pan and zoom: dragging and the wheel pan; Ctrl+wheel and pinching zoom. */
export class Camera {
  view = $state.raw(zoomIdentity);
  /** Until the user moves it, the view follows the size of the window. */
  touched = false;
  /** Back or Forward has led to a place where the user had not moved it. */
  isReset = false;
  readonly #name: string;
  readonly #graph: () => Size;
  readonly #size: () => Size;
  #restoredAt = -1;
  readonly #zoom = zoom<SVGSVGElement, unknown>();
  #canvas: SVGSVGElement | null = null;

  /** The place keeps the view under `name`. */
  constructor(name: string, graph: () => Size, size: () => Size) {
    this.#name = name;
    this.#graph = graph;
    this.#size = size;
    this.#zoom
      .scaleExtent(SCALES)
      // d3 would ask the page for the size, which forces a layout in the middle of an update.
      .extent(() => [
        [0, 0],
        [size().width, size().height],
      ])
      .clickDistance(4)
      .constrain((view) => keptInSight(view, graph(), size()))
      .on('zoom', (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
        this.view = event.transform;
        if (event.sourceEvent) this.touched = true;
        const { x, y, k } = this.view;
        this.isReset = false;
        positions.keep(name, this.touched ? [x, y, k] : null);
      });
  }

  /** Changes with each Back and Forward. */
  get arrival(): number {
    return positions.arrival;
  }

  /** Takes up the view that the place has kept. True if nothing since has given cause to move it. */
  restore(): boolean {
    if (this.#restoredAt !== this.arrival) {
      this.#restoredAt = this.arrival;
      const [x = 0, y = 0, k] = positions.of(this.#name) ?? [];
      this.touched = k !== undefined;
      this.isReset = !this.touched;
      if (k !== undefined) this.moveTo(zoomIdentity.translate(x, y).scale(k));
    }
    return this.touched && positions.isAsLeft;
  }

  readonly attach = (canvas: SVGSVGElement) => {
    this.#canvas = canvas;
    select(canvas)
      .call(this.#zoom)
      .on('dblclick.zoom', null)
      .on('wheel.zoom', (event: WheelEvent) => this.#turn(event, canvas), { passive: false });
  };

  moveTo(view: ZoomTransform): void {
    if (this.#canvas) select(this.#canvas).call(this.#zoom.transform, view);
  }

  zoomBy(factor: number, around?: [number, number]): void {
    this.touched = true;
    if (this.#canvas) select(this.#canvas).call(this.#zoom.scaleBy, factor, around);
  }

  #turn(event: WheelEvent, canvas: SVGSVGElement): void {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW;
    const [x, y] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = canvas.getBoundingClientRect();
      const turn = Math.max(-LARGEST_TURN, Math.min(LARGEST_TURN, y));
      this.zoomBy(2 ** (-turn * ZOOM_PER_PIXEL), [event.clientX - left, event.clientY - top]);
      return;
    }
    const [across, down] = event.shiftKey && x === 0 ? [y, 0] : [x, y];
    this.touched = true;
    this.moveTo(scrolled(this.view, { x: across, y: down }, this.#graph(), this.#size()));
  }
}
