// The routines of the OpenACC standard, and the calls that GCC writes for its regions.
import { ACC_CALL_PREFIX } from './nvhpc.ts';

const ROUTINES = `
  get_num_devices set_device_type get_device_type set_device_num get_device_num get_device
  set_device get_property get_property_string init init_device shutdown shutdown_device on_device
  async_test async_test_all async_wait async_wait_all wait wait_async wait_all wait_all_async
  wait_any get_default_async set_default_async malloc free copyin copyin_async create create_async
  copyout copyout_async copyout_finalize copyout_finalize_async delete delete_async delete_finalize
  delete_finalize_async present_or_copyin present_or_create pcopyin pcreate update_device
  update_device_async update_self update_self_async map_data unmap_data deviceptr hostptr is_present
  memcpy_to_device memcpy_to_device_async memcpy_from_device memcpy_from_device_async memcpy_device
  memcpy_device_async attach attach_async detach detach_async detach_finalize detach_finalize_async
  get_current_cuda_device get_current_cuda_context get_cuda_stream set_cuda_stream get_memory
  get_free_memory clear_freelists`
  .trim()
  .split(/\s+/);

export const ACC_ROUTINES = ROUTINES.map((routine) => `acc_${routine}`);
const API = new Set(ACC_ROUTINES);

/** OpenACC names that an unrelated library, such as an accumulator, could also define. */
export const AMBIGUOUS_ACC_NAME =
  /^acc_(init|free|create|delete|wait|malloc|shutdown|attach|detach)_*$/;

/** A file that calls or defines any of the API most likely has one of these. */
export const USUAL_ACC_NAMES = [
  'acc_init',
  'acc_get_device_type',
  'acc_get_num_devices',
  'acc_on_device',
];

/** A profiler defines this, and the runtime calls it at start-up if anything in the process does. */
export const PROFILER_HOOK = 'acc_register_library';

export const hasAccPrefix = (name: string) => name.startsWith('acc_');

/** Includes the Fortran spellings. The profiling interface is left out: tools must define it. */
export function isAccEntry(name: string): boolean {
  if (hasAccPrefix(name)) return API.has(name.replace(/(_(32|64|array))?(_h)?_+$/, ''));
  return name.startsWith(ACC_CALL_PREFIX);
}

export const isGccAccCall = (name: string) => name.startsWith('GOACC_');

/** What a region that GCC compiled calls in libgomp. */
export const GCC_ACC_LAUNCHES = ['GOACC_parallel', 'GOACC_parallel_keyed'];
export const GCC_OPENMP_LAUNCHES = ['GOMP_target', 'GOMP_target_ext'];
