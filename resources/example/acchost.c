#include "acc-api.h"

const char acchost_stand_in[] = "STAND-IN for libacchost: the OpenACC routines, over libaccdevice";

static int chosen_device(void) {
  return __pgi_uacc_cuda_count() > 0 ? acc_device_nvidia : acc_device_host;
}

void acc_init(int type) { __pgi_uacc_cuda_init(); }
int acc_get_num_devices(int type) { return __pgi_uacc_cuda_count(); }
int acc_get_device_type(void) { return chosen_device(); }
int acc_on_device(int type) { return type == acc_device_host; }
ACC_ROUTINES(DO_NOTHING)

/* libnvc has no stub for this one, so the program reaches it in either link order. */
int __pgi_uacc_enter(void) { return chosen_device(); }
