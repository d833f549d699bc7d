<script lang="ts">
  const { label, onadd }: { label: string; onadd: (text: string) => void } = $props();

  let text = $state('');

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    onadd(text.trim());
    text = '';
  }
</script>

<form class="row" {onsubmit}>
  <input
    type="text"
    class="grow mono"
    aria-label={label}
    placeholder={label}
    spellcheck="false"
    bind:value={text}
  />
  <button class="button" disabled={text.trim() === ''}>Add</button>
</form>
