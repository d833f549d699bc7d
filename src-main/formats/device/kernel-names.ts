import { readableName } from '../names/readable.ts';

const LONGEST_GENERATED_NAME = 4096;

/** Names that compilers give to offloaded regions: the function, then where in it. */
const REGION_NAMES: [pattern: RegExp, place: string][] = [
  [/^(.+)[$.]_omp_fn[$.](\d+)$/, 'region #'],
  [/^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(?:_\d+)?$/, 'line #'],
  [/^nvkernel_(.+)_F\d+L(\d+)_\d+$/, 'line #'],
  [/^(.+)_(\d+)_gpu_{1,2}red$/, 'line #, reduction'],
  [/^(.+)_(\d+)_gpu$/, 'line #'],
];

/** nvcc and nvc++ make a file's own names unique with a prefix that states its length. */
export function withoutFilePrefix(name: string): string {
  const [lead, length] = /^(?:__nv_static)?_(\d{1,4})_/.exec(name) ?? [];
  if (!lead) return name;
  const end = lead.length + Number(length);
  return name[end] === '_' && end + 1 < name.length ? name.slice(end + 1) : name;
}

/** Demangled, or decoded to function and line: `scale_12_gpu` is `scale (line 12)`. */
export function readableKernel(kernel: string): string {
  const name = withoutFilePrefix(kernel);
  for (const [pattern, place] of name.length <= LONGEST_GENERATED_NAME ? REGION_NAMES : []) {
    const [, host, number = ''] = pattern.exec(name) ?? [];
    if (host) return `${readableName(withoutFilePrefix(host))} (${place.replace('#', number)})`;
  }
  return readableName(name);
}
