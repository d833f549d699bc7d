<script lang="ts">
  import { links } from '../../state/links.svelte.ts';
  import Strip from '../strips/Strip.svelte';

  const { choice } = $derived(links);
</script>

<Strip label="Not linked yet" tone="what-if" word="Not linked yet">
  This is the program that the link line{choice?.edits.length ? ', as you changed it,' : ''} would make.
  {#snippet actions()}
    <button class="button" onclick={() => choice && links.show(choice)}>Show the link line</button>
  {/snippet}
</Strip>
