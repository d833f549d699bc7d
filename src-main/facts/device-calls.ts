// The calls by which a file shows that it has code for a GPU.
import { ACC_CALL_PREFIX, DEVICE_LINK_ANCHORS } from './nvhpc.ts';

/** A call that only a file with NVHPC's device code makes. */
export const NVHPC_DEVICE_CALL = new RegExp(
  `^(${ACC_CALL_PREFIX}|__pgi_m?cuda|__pgiLaunchKernel|__nvomp_target|${DEVICE_LINK_ANCHORS.join('|')})`,
);

/** GCC's start-up code hands its offload images to libgomp through a call with this prefix. */
export const GCC_IMAGE_REGISTRATION = 'GOMP_offload_register';

/** The calls through which an image reaches a driver. */
export const LOADING_CALL = new RegExp(
  `^(__(cuda|hip)Register|cu(Module|Library)Load|cuLinkAddData|cudaLibraryLoad|hipModuleLoad|hsa_code_object_reader|${GCC_IMAGE_REGISTRATION}|__tgt_register_lib)`,
);
