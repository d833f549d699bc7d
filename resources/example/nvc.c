#include "acc-api.h"

const char nvc_stand_in[] = "STAND-IN for libnvc: C support routines and do-nothing acc_* stubs";

void __c_mzero4(float *start, long count) {
  for (long i = 0; i < count; i++) start[i] = 0;
}

/* Stubs for libacchost, so that a program links without -acc. */
void acc_init(int type) {}
int acc_get_num_devices(int type) { return type == acc_device_host; }
int acc_get_device_type(void) { return acc_device_host; }
int acc_on_device(int type) { return type == acc_device_host; }
ACC_ROUTINES(DO_NOTHING)

/* Stubs for libaccdevice, so that libacchost links without it under -acc=host. */
void __pgi_uacc_cuda_init(void) {}
int __pgi_uacc_cuda_count(void) { return 0; }
