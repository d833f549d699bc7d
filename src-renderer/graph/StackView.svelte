<script lang="ts">
  import { untrack } from 'svelte';
  import type { ObjectNumber } from '../../src-main/report/data/process.ts';
  import { toggled } from '../../src-main/report/svg/graph/folds.ts';
  import { drawable, type Size } from '../../src-main/report/svg/graph/metrics.ts';
  import { tracedObjects } from '../../src-main/report/svg/graph/scene.ts';
  import StackDrawing from '../../src-main/report/svg/stack/StackDrawing.svelte';
  import type { Box } from '../../src-main/report/svg/stack/boxes.ts';
  import { emphasisOf } from '../../src-main/report/svg/stack/emphasis.ts';
  import { stackSamples } from '../../src-main/report/svg/stack/legend.ts';
  import { foldOf, placeStack } from '../../src-main/report/svg/stack/place.ts';
  import { contentOf, planStack } from '../../src-main/report/svg/stack/plan.ts';
  import type { RoutedEdge } from '../../src-main/report/svg/stack/routes.ts';
  import { edgeId } from '../state/edge.ts';
  import { theme } from '../theme.ts';
  import Stage from './Stage.svelte';
  import { Camera, ZOOM_STEP } from './camera.svelte.ts';
  import { dataAt } from './pointer.ts';
  import type { GraphProps } from './props.ts';
  import { placed, showing } from './viewport.ts';

  /** In a smaller pane the picture pans, since it would say too little if it fitted. */
  const LEAST_ROOM = { width: 560, height: 290 };
  /** In a pane this short, a stack that would have to merge its boxes is drawn taller, and pans. */
  const SHORT_PANE = 340;
  const PANNED_HEIGHT = 480;
  /** The room is rounded down to this, so that a resize seldom changes the picture. */
  const ROOM_STEP = 10;
  const LEGEND_LINE = 25;
  const LARGEST_SCALE = 1.4;

  const props: GraphProps = $props();
  const { process, lens, trace, toggledFolds, selected } = $derived(props);

  const pane = $state({ width: 0, height: 0 });
  let stage = $state({ width: 0, height: 0 });
  const stepped = (length: number, least: number) => Math.max(least, length - (length % ROOM_STEP));
  const width = $derived(stepped(pane.width, LEAST_ROOM.width));
  const height = $derived(stepped(pane.height - LEGEND_LINE, LEAST_ROOM.height));

  function planFor(room: Size) {
    const fitted = planStack(process, lens, room);
    const isMerged = fitted.rows
      .flat()
      .some((slot) => 'group' in slot && slot.group.kind === 'others');
    return isMerged && room.height < SHORT_PANE
      ? planStack(process, lens, { ...room, height: PANNED_HEIGHT })
      : fitted;
  }

  /** A scan brings the same process again and again, and a plan takes several frames. */
  const content = $derived(contentOf(process, lens));
  const plan = $derived.by(() => {
    void content;
    const room = { width, height };
    return untrack(() => planFor(room));
  });
  const stack = $derived(placeStack(plan, { process, lens, trace, toggledFolds }));
  const emphasis = $derived(emphasisOf(stack, { process, lens, trace, toggledFolds, selected }));
  const idOf = ({ upper, lower }: RoutedEdge) => edgeId(upper.members, lower.members);
  const selectedEdge = $derived(
    props.selectedEdge && stack.edges.find((edge) => idOf(edge) === props.selectedEdge)?.key,
  );

  const camera = new Camera(
    'stack',
    () => stack,
    () => stage,
  );

  /** The whole picture, and never smaller than its own size: its labels are as small as is readable. */
  function whole() {
    const fitting = Math.min(pane.width / stack.width, (pane.height - LEGEND_LINE) / stack.height);
    const scale = Math.max(1, Math.min(LARGEST_SCALE, Math.floor(10 * fitting) / 10));
    const y = Math.max(0, (pane.height - LEGEND_LINE - stack.height * scale) / 2);
    return placed((pane.width - stack.width * scale) / 2, y, scale);
  }

  function aim() {
    const box = stack.boxOf.get(selected ?? tracedObjects(stack.marks)[0] ?? -1);
    const view = camera.touched ? camera.view : whole();
    camera.moveTo(box ? showing(view, stage, box) : view);
  }

  $effect(() => {
    void [stack, selected, pane.width, pane.height, camera.arrival];
    if (stage.width > 0) untrack(() => camera.restore() || aim());
  });

  const toggle = ({ group }: Box) => props.ontogglefolds(toggled(toggledFolds, foldOf(group)));

  function click(event: Event) {
    const [key, boxId] = [dataAt(event, 'node'), dataAt(event, 'box')];
    const box = stack.boxes.find(({ group }) => drawable(group.id) === boxId);
    const edge = stack.edges[Number(dataAt(event, 'edge') ?? -1)];
    const only = box?.tiles.length === 1 ? box.tiles[0] : undefined;
    const subject =
      (box?.tiles.find((tile) => tile.key === key) ?? only)?.subject ?? edge?.lower.missing[0];
    if (subject && 'number' in subject) props.onselect(subject.number);
    else if (subject) props.onselectmissing(subject);
    else if (box) toggle(box);
    else if (edge) props.onselectedge(idOf(edge));
    else props.onselect(null);
  }

  export const zoomIn = () => camera.zoomBy(ZOOM_STEP);
  export const zoomOut = () => camera.zoomBy(1 / ZOOM_STEP);

  export function fit() {
    camera.touched = false;
    aim();
  }

  export function toggleFoldAt(object: ObjectNumber) {
    const box = stack.boxOf.get(object);
    if (box) toggle(box);
  }
</script>

<div bind:clientWidth={pane.width} bind:clientHeight={pane.height}>
  {#if pane.width > 0}
    <!-- To a screen reader this is one picture. The load order and the inspector say the same. -->
    <Stage
      label="Load order graph of {process.objects[0]?.name}"
      bind:size={stage}
      {camera}
      pointer={{ click }}
      samples={stackSamples(stack, emphasis)}
      hasOneLegendLine
    >
      <StackDrawing
        {stack}
        {emphasis}
        palette={theme.palette}
        {selected}
        {selectedEdge}
        highlighted={props.highlighted}
      />
    </Stage>
  {/if}
</div>
