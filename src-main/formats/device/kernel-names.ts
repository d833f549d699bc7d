// Compilers name the kernel of an offloaded region after the function and the line that it is in.
import { readableName } from '../names/readable.ts';

const LONGEST_GENERATED_NAME = 4096;

/** `number` is GCC's count of regions in a function, which names no line. */
const REGION_NAMES = [
  /^(?<host>.+)[$.]_omp_fn[$.](?<number>\d+)$/,
  /^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(?<host>.+)_l(?<line>\d+)(?:_\d+)?$/,
  /^nvkernel_(?<host>.+)_F\d+L(?<line>\d+)_\d+_?(?<reduction>_red)?$/,
  /^(?<host>.+)_(?<line>\d+)_gpu(?:__\d+)?(?<reduction>_{1,2}red)?(?:__\d+)?$/,
];
/** nvc++ may put the line inside a mangled name: `_Z10step_7_gpuPd` reads `step_7_gpu(double*)`. */
const LINE_INSIDE = /_(\d+)_gpu(?:__\d+)?(_{1,2}red)?(?=[(<[])/;

export interface KernelOrigin {
  /** As the source spells it. For a kernel that was written as one, its own name. */
  function: string;
  line: number | null;
  regionNumber: number | null;
  isReduction: boolean;
  /** The source file's name as a symbol can hold it, such as `laplace2d_c`. */
  filePart: string | null;
}

/** nvcc and NVHPC make a file's own names unique with a prefix that states its length. */
function splitFilePrefix(name: string): [filePart: string | null, rest: string] {
  const [lead = '', digits = ''] = /^(?:__nv_static)?_(\d+)/.exec(name) ?? [];
  // The file's name may itself begin with a digit: `_53d_cc_` is `3d.cc`.
  for (let count = Math.min(digits.length, 4); count > 0; count--) {
    const start = lead.length - digits.length + count;
    const length = Number(digits.slice(0, count));
    // nvcc puts an underscore before the name, which NVHPC does not.
    for (const from of name[start] === '_' ? [start + 1, start] : [start]) {
      const end = from + length;
      if (name[end] === '_' && end + 1 < name.length)
        return [name.slice(from, end), name.slice(end + 1)];
    }
  }
  return [null, name];
}

export const withoutFilePrefix = (name: string) => splitFilePrefix(name)[1];

const numberOf = (digits: string | undefined) => (digits === undefined ? null : Number(digits));

export function originOfKernel(kernel: string): KernelOrigin {
  const [filePart, name] = splitFilePrefix(kernel);
  for (const pattern of name.length <= LONGEST_GENERATED_NAME ? REGION_NAMES : []) {
    const { host, line, number, reduction } = pattern.exec(name)?.groups ?? {};
    if (!host) continue;
    const [innerFile, hostName] = splitFilePrefix(host);
    return {
      function: readableName(hostName),
      line: numberOf(line),
      regionNumber: numberOf(number),
      isReduction: reduction !== undefined,
      filePart: filePart ?? innerFile,
    };
  }
  const readable = readableName(name);
  const [, line, reduction] = LINE_INSIDE.exec(readable) ?? [];
  return {
    function: readable.replace(LINE_INSIDE, ''),
    line: numberOf(line),
    regionNumber: null,
    isReduction: reduction !== undefined,
    filePart,
  };
}

/** Demangled, or decoded to function and line: `scale_12_gpu` is `scale (line 12)`. */
export function readableKernel(kernel: string): string {
  const { function: name, line, regionNumber, isReduction } = originOfKernel(kernel);
  if (regionNumber !== null) return `${name} (region ${regionNumber})`;
  return line === null ? name : `${name} (line ${line}${isReduction ? ', reduction' : ''})`;
}
