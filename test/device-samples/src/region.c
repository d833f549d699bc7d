// One offloaded loop, for whichever of OpenACC and OpenMP is turned on.
void scale(float *x, int n) {
#pragma acc parallel loop copy(x[0 : n])
#pragma omp target map(x[0 : n])
  for (int i = 0; i < n; i++) x[i] *= 2;
}

#ifdef __clang__
// Stand-ins for LLVM's device runtime, so that the link needs no GPU toolkit.
#pragma omp begin declare target device_type(nohost)
int __kmpc_target_init(void *kernel, void *launch) { return -1; }
void __kmpc_target_deinit(void) {}
#pragma omp end declare target
#endif
