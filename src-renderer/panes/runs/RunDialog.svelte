<script lang="ts">
  import Modal from '../../widgets/Modal.svelte';
  import ExplainBox from './ExplainBox.svelte';
  import PidForm from './PidForm.svelte';

  const { kind }: { kind: 'explain' | 'pid' } = $props();
</script>

{#if kind === 'explain'}
  <Modal title="Explain an error message"><ExplainBox /></Modal>
{:else}
  <Modal title="Inspect a running process"><PidForm /></Modal>
{/if}
