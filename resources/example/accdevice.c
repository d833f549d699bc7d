#include <dlfcn.h>
#include "acc-api.h"

const char accdevice_stand_in[] = "STAND-IN for libaccdevice: pretends to have found one GPU";

static void *driver;

/* A device runtime looks for the driver. RTLD_NOLOAD keeps this one from ever loading it. */
void acc_init(int type) { driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD); }
int acc_get_num_devices(int type) { return 1; }
int acc_get_device_type(void) { return acc_device_nvidia; }
ACC_ROUTINES(DO_NOTHING)
