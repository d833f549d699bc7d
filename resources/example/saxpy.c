#include <stdio.h>
#include "acc-api.h"

void __c_mzero4(float *start, long count);

int main(void) {
  float y[256];
  __c_mzero4(y, 256);
  acc_init(acc_device_nvidia);
  int has_gpu = acc_get_num_devices(acc_device_nvidia) > 0;
  int enters_gpu = __pgi_uacc_enter() == acc_device_nvidia;
  printf("saxpy would run on the %s\n", has_gpu && enters_gpu ? "GPU" : "CPU");
}
