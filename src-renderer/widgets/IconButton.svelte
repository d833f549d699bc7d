<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import Icon, { type IconName } from './Icon.svelte';

  interface Props extends HTMLButtonAttributes {
    icon: IconName;
    label: string;
    key?: string;
  }

  const { icon, label, key, ...rest }: Props = $props();
</script>

<button
  type="button"
  class="tool muted"
  aria-label={label}
  title={key ? `${label} (${key})` : label}
  {...rest}
>
  <Icon name={icon} />
</button>
