<script lang="ts">
  import type { BuildFact, BuiltWith } from '../../../src-main/model/toolchain.ts';

  const { built }: { built: BuiltWith } = $props();

  const FACTS: Record<BuildFact, string> = {
    compiler: 'Compiler',
    release: 'Release',
    cuda: 'CUDA',
    accTargets: '-acc',
    gpus: '-gpu',
  };
  const known = $derived(
    Object.entries(FACTS).flatMap(([fact, term]) => {
      const evidence = built.evidence[fact as BuildFact];
      return evidence ? { term, evidence } : [];
    }),
  );
</script>

{#each known as { term, evidence } (term)}
  <p><span class="muted">{term}:</span> {evidence}</p>
{:else}
  <p>No compiler left its name in this file.</p>
{/each}
