#include <stdio.h>
#include "acc-api.h"

const char *choose_processor(void);
void __c_mzero4(float *start, long count);

int main(void) {
  float y[256];
  __c_mzero4(y, 256);
  acc_init(acc_device_nvidia);
  printf("saxpy would run on the %s\n", choose_processor());
}
