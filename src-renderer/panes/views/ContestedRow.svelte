<script lang="ts">
  import { counted } from '../../../src-main/base/text.ts';
  import type { ContestedGroup, ObjectNumber } from '../../../src-main/report/data/process.ts';
  import { inspection } from '../../state/inspection.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { Pages } from '../../state/pages.svelte.ts';
  import { traceSymbol } from '../../state/select.ts';
  import Icon from '../../widgets/Icon.svelte';
  import Mark from '../../widgets/Mark.svelte';
  import VirtualList from '../../widgets/VirtualList.svelte';
  import Waiting from '../../widgets/Waiting.svelte';

  interface Props {
    group: ContestedGroup;
    columns: ObjectNumber[];
    lens: string;
  }

  const { group, columns, lens }: Props = $props();

  let open = $state(false);
  const names = new Pages('process.contestedNames', () =>
    open ? inspection.about({ lens, group: group.id }) : null,
  );
  const single = $derived(group.count === 1 ? group.sample[0] : undefined);
  const sample = $derived(group.sample.map((name) => layout.spell(name)).join(', '));
</script>

<tr class={{ current: group.sample.some(({ name }) => name === inspection.traced) }}>
  <th scope="row">
    <button
      title={sample}
      aria-expanded={single ? undefined : open}
      onclick={() => (single ? traceSymbol(single.name) : (open = !open))}
    >
      {#if single}
        <span class="gutter"></span>
      {:else}
        <Icon name={open ? 'down' : 'right'} size={14} />
        <strong>{counted(group.count, 'name')}</strong>
      {/if}
      {#if group.kind === 'split'}<span class="tag tone-error">split</span>{/if}
      {#if group.kind === 'harmless'}<span class="tag">harmless</span>{/if}
      <span class={['clip mono', { muted: !single }]}>{sample}</span>
    </button>
  </th>
  {#each columns as number (number)}
    <td>
      {#if group.winners.includes(number)}
        <Mark kind="wins" />
      {:else if group.shadowed.includes(number)}
        <Mark kind="shadowed" />
      {/if}
    </td>
  {/each}
</tr>
{#if open}
  <tr>
    <td class="opened" colspan={columns.length + 1}>
      <div>
        {#if names.loaded}
          <VirtualList
            label="Names of the group"
            rows={names}
            mostRows={8}
            isSelected={({ name }) => name === inspection.traced}
            onpick={({ name }) => traceSymbol(name)}
            onmove={({ name }) => traceSymbol(name, 'replace')}
          >
            {#snippet row(name)}
              <span class="gutter"></span>
              <span class="clip mono" title={name.readable}>{layout.spell(name)}</span>
            {/snippet}
          </VirtualList>
        {:else}
          <Waiting failure={names.failure} />
        {/if}
      </div>
    </td>
  </tr>
{/if}

<style>
  button {
    display: flex;
    width: 100%;
    height: 26px;
  }

  button:hover .mono {
    color: var(--wins);
  }

  td {
    text-align: center;
  }

  .opened {
    text-align: left;
  }

  .gutter {
    flex: 0 0 14px;
  }
</style>
