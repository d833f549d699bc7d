// The calls that code from NVHPC and PGI makes into their runtime libraries.
import { FORTRAN_CALL_PREFIX } from './nvhpc.ts';

/** The start-up code that NVHPC's driver links in calls it. */
export const NVHPC_START_UP = '__nv_init_env';

/** A call that only their compilers write. */
export const NVHPC_RUNTIME_CALL = new RegExp(`^(${NVHPC_START_UP}$|${FORTRAN_CALL_PREFIX}|__pgi_)`);

/** Any name that their runtime libraries may define, including those that others define too. */
export const NVHPC_RUNTIME_SYMBOL =
  /^(__pgi|__nv|__kmpc_|_mp_|pg(f90|hpf)|__c_m|__[fgpr][sdcz]_|__mth_|acc_)/;

/** The helpers that compiled C code calls. They identify libnvc under any file name. */
export const C_SUPPORT_CALLS = ['__c_mzero8', '__c_mcopy8', '__c_mset8', '__c_mzero1'];

/** The names for which libnvc may have a stub. */
export const STUBBED_NAME = /^(omp_|acc_|__pgi_|pgf90_acc_|__pgiu_)/;
export const COUNTS_DEVICES = /^(acc_get_num_devices_?|__pgi_uacc_cuda_count)$/;

/** For each target of `-acc` or `-mp`, the link adds a small object that calls the runtime. */
export const LINK_MARKS = {
  gpu: { call: '__pgi_uacc_set_link_cuda', comment: 'pgcc init_set_link_cuda.s' },
  host: { call: '__pgi_uacc_set_link_host', comment: 'pgcc init_set_host.s' },
  multicore: { call: '__pgi_uacc_set_link_multicore', comment: 'pgcc init_set_multicore.s' },
  openAcc: { call: '__pgi_uacc_set_link_acc', comment: 'pgcc init_set_link_acc.s' },
  openMp: { call: '__pgi_uacc_set_link_mp', comment: 'pgcc init_set_link_mp.s' },
};
export type LinkMark = keyof typeof LINK_MARKS;

/** What a compiled region calls, by where it can run. A region for `host` calls nothing. */
export const REGION_CALLS = {
  gpu: /^__pgi_uacc_(launch|cuda_launchk\d*)$/,
  multicore: /^__pgi_uacc_multicorestart$/,
};

/** What OpenACC regions, OpenMP's target regions and CUDA Fortran call to reach the GPU. */
export const NVHPC_LAUNCH =
  /^(__pgi_uacc_(enter$|launch|cuda_launch)|__nvomp_target|__tgt_target|__pgiLaunchKernel|__pgi_ucuda_launch)/;

/** A link with `-cuda` adds this call. */
export const CUDA_LINK_CALL = '__pgi_uacc_set_cuda';
export const DATA_CLAUSE_PREFIX = '__pgi_uacc_data';
export const CUDA_FORTRAN_PREFIX = '__pgi_cuda';
