// Each way that a kernel can be named. Nothing launches `unused`, so a device link drops it.
__global__ void unused(int *out) { *out = 1; }
extern "C" __global__ void plain_c(int *out) { *out = 2; }
static __global__ void file_local(int *out) { *out = 3; }
namespace {
template <int N> __global__ void anonymous(int *out) { *out = N; }
}
namespace ns {
template <class F> __global__ void apply(int *out, F f) { *out = f(); }
struct Five { __device__ int operator()() const { return 5; } };
}

void launch_all(int *out) {
  plain_c<<<1, 1>>>(out);
  file_local<<<1, 1>>>(out);
  anonymous<4><<<1, 1>>>(out);
  ns::apply<<<1, 1>>>(out, ns::Five());
}
