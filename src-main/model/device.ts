export interface DeviceImage {
  /** Unique within its file. */
  id: string;
  /** cubin, ptx, lto-ir, amdgcn, ..., or unknown. */
  kind: string;
  /** sm_90, sm_90a, gfx90a, or unknown. */
  arch: string;
  /** AMD target features that the GPU must match, such as `xnack+`. */
  features: string[];
  section: string;
  size: number;
  /** The archive member that holds it. */
  member: string | null;
  /** Why it could not be decoded; null if its header was understood. */
  undecoded: string | null;
  /** Left by nvcc's link step with nothing to link: no kernels, and not one of the file's targets. */
  linkStub: boolean;
}

/** All of one file's images of one kind and architecture. */
export interface ImageGroup {
  kind: string;
  arch: string;
  /** `sm_80`, `PTX 70`, `could not decode`. */
  label: string;
  style: 'machine' | 'jit' | 'undecoded';
  images: number;
  bytes: number;
}

export interface LaunchVerdict {
  /** `partial`: some of the file's kernels have no usable image. */
  state: 'runs' | 'jit' | 'partial' | 'no-image' | 'unknown';
  /** runs, needs JIT, no usable image... */
  label: string;
  reason: string;
}

export interface DeviceSummary {
  chips: ImageGroup[];
  /** Null with no target. */
  verdict: LaunchVerdict | null;
}

export interface Kernel {
  name: string;
  /** Demangled, or decoded to function and line. */
  readable: string;
}

/** `kernels` is null when the image could not be decoded, which is not the same as none. */
export interface KernelList {
  kernels: Kernel[] | null;
  undecoded: string | null;
}

export interface KernelHolder {
  path: string;
  /** Labels of the images that hold the kernel. */
  architectures: string[];
}

export interface KnownGpu {
  name: string;
  arch: string;
}
