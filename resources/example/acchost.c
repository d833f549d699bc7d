#include "acc-api.h"

const char acchost_stand_in[] = "STAND-IN for libacchost: chooses where a compute region runs";

int acc_on_device(int type) { return type == acc_device_host; }

const char *choose_processor(void) {
  return acc_get_num_devices(acc_device_nvidia) > 0 ? "GPU" : "CPU";
}
