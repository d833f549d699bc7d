// The host functions that nvcc writes for each kernel, through which a launch goes.

/** A registered kernel's stub, whose name holds the kernel's. */
export const STUB = /^_ZL?(\d+)(?=__device_stub__Z)/;
export const STUB_PREFIX = '__device_stub_';
/** Every template kernel that the host pass instantiated has one, registered or not. */
export const WRAPPER_PREFIX = '__wrapper__device_stub_';
/**
 * nvcc's host and device passes mangle these types differently, so the names cannot be compared.
 */
export const UNCOMPARABLE = /lambda|unnamed type|__nv_|^_Z/;
