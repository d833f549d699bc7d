<script lang="ts">
  import { inspection } from '../../state/inspection.svelte.ts';

  const { entry }: { entry: string } = $props();

  const MARKS = {
    outside: ['not read', 'It lies outside the folders being served, so the answer is incomplete.'],
    absent: ['absent', 'There is no such folder, so the loader passes it over.'],
    relative: [
      'relative',
      'It is taken from the folder that linkscope was started in. A job takes it from its own.',
    ],
  } as const;

  const state = $derived(
    inspection.process?.entryMarks.find((mark) => mark.entry === entry)?.state,
  );
</script>

{#if state}
  {const [word, reason] = $derived(MARKS[state])}
  <span class={['tag', { 'tone-warning': state === 'outside' }]} title={reason}>{word}</span>
{/if}
