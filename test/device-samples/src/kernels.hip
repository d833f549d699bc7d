// Declares the little it needs, so that it compiles without ROCm.
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__attribute__((global)) void fill(int *out) { *out = 42; }
extern "C" __attribute__((global)) void zero(int *out) { *out = 0; }
