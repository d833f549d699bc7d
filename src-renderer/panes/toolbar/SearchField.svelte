<script lang="ts">
  import { search } from '../../state/search.svelte.ts';
  import Icon from '../../widgets/Icon.svelte';

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Enter') search.request = 'open-first';
    else if (event.key === 'ArrowDown') search.request = 'focus';
    else if (event.key === 'Escape' && search.text === '') search.field?.blur();
    else return;
    event.preventDefault();
  }
</script>

<search>
  <span class="icon muted"><Icon name="search" size={14} /></span>
  <input
    type="search"
    class="mono"
    aria-label="Search symbols and libraries"
    placeholder="Search symbols and libraries"
    autocomplete="off"
    spellcheck="false"
    bind:this={search.field}
    bind:value={() => search.text, (text) => search.type(text)}
    {onkeydown}
  />
  {#if search.text === ''}<kbd aria-hidden="true">/</kbd>{/if}
</search>

<style>
  search {
    position: relative;
    display: flex;
    flex: 1 0 clamp(120px, 18vw, 240px);
    align-items: center;
    max-width: 560px;
    margin: 0 auto 0 6px;
  }

  input[type='search'] {
    width: 100%;
    padding-left: 26px;
    text-overflow: ellipsis;
  }

  input[type='search']:placeholder-shown {
    padding-right: 26px;
  }

  .icon,
  kbd {
    position: absolute;
    pointer-events: none;
  }

  .icon {
    left: 8px;
  }

  kbd {
    right: 4px;
  }
</style>
