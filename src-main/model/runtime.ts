// The runtimes that a process uses: which MPI, which BLAS, and so on.

export type RuntimeKind =
  | 'MPI'
  | 'BLAS'
  | 'LAPACK'
  | 'OpenMP'
  | 'OpenACC'
  | 'CUDA'
  | 'CUDA driver'
  | 'HIP'
  | 'C++'
  | 'Fortran';

/** One file that supplies one kind of runtime. A kind that is listed twice has two suppliers. */
export interface Runtime {
  kind: RuntimeKind;
  /** Such as "Open MPI" or "OpenBLAS"; null if the file does not say. */
  implementation: string | null;
  /** Such as "4.1.4" or "GLIBCXX_3.4.30"; null if the file does not say. */
  version: string | null;
  /** Such as "64-bit integers". */
  variant: string | null;
  /** The supplier's place in `Process.objects`, its name and its real path. */
  object: number;
  name: string;
  path: string;
  /** It was linked statically into a file that is there for something else. */
  isLinkedIn: boolean;
  /** The names of the other files whose calls reach it. Empty if it is only loaded. */
  callers: string[];
  /** An entry point that it defines, for a trace; null if it exports none. */
  symbol: string | null;
  evidence: string[];
}

/** "OpenBLAS 0.3.30, 64-bit integers" */
export function describeRuntime({ implementation, version, variant }: Runtime): string {
  const named = [implementation ?? 'Unknown implementation', version].filter(Boolean).join(' ');
  return variant ? `${named}, ${variant}` : named;
}
