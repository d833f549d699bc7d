/* Entry points of the OpenACC standard that need no behaviour in this example. */
#define ACC_ROUTINES(X)                                                                   \
  X(acc_shutdown) X(acc_set_device_type) X(acc_set_device_num) X(acc_get_device_num)      \
  X(acc_malloc) X(acc_free) X(acc_copyin) X(acc_copyout) X(acc_create) X(acc_delete)      \
  X(acc_update_device) X(acc_update_self) X(acc_is_present) X(acc_deviceptr)              \
  X(acc_hostptr) X(acc_async_test) X(acc_wait) X(acc_wait_all)

#define DO_NOTHING(name) long name(void) { return 0; }

enum { acc_device_host = 2, acc_device_nvidia = 4 };

void acc_init(int type);
int acc_get_num_devices(int type);
int acc_get_device_type(void);
int acc_on_device(int type);

/* The names are NVHPC's, and the signatures are our own. A compute region begins by asking
   libacchost where to run, and libacchost asks libaccdevice how many GPUs there are. */
int __pgi_uacc_enter(void);
void __pgi_uacc_cuda_init(void);
int __pgi_uacc_cuda_count(void);
