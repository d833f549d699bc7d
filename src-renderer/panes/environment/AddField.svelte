<script lang="ts">
  interface Props {
    label: string;
    /** False keeps the text, so that a refused value can be corrected. */
    onadd: (text: string) => unknown;
  }

  const { label, onadd }: Props = $props();

  let text = $state('');

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const typed = text;
    text = '';
    if ((await onadd(typed.trim())) === false) text ||= typed;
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
