#include <dlfcn.h>
#include "acc-api.h"

const char accdevice_stand_in[] = "STAND-IN for libaccdevice: pretends to have found one GPU";

static void *driver;

/* A device runtime looks for the driver. RTLD_NOLOAD keeps this one from ever loading it. */
void __pgi_uacc_cuda_init(void) { driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD); }
int __pgi_uacc_cuda_count(void) { return 1; }
