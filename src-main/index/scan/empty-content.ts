import type { Content } from '../store/writer.ts';

/** A file of which nothing is known but its problem. The next scan tries it again. */
export const emptyContent = (problem: string | null): Content => ({
  stamp: '',
  kind: null,
  machine: '',
  soname: null,
  size: 0,
  symbols: 0,
  chips: [],
  problem,
  chunks: [],
});
