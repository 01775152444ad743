// Prints the rate of a copy within the device, in GB/s of bytes read and written, and that of fused
// multiply-adds, in GFLOP/s.
#include "device.cuh"

constexpr int CHAINS = 16, STEPS = 8192, BLOCKS = 8192, THREADS = 256;

template <class T> __global__ void chains(T factor, T *out) {
  T x[CHAINS], sum = 0;
  for (int c = 0; c < CHAINS; c++) x[c] = threadIdx.x + c;
#pragma unroll 16
  for (int step = 0; step < STEPS; step++)
    for (T &value : x) value = fma(value, factor, factor);
  for (T value : x) sum += value;
  out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

template <class T> static double peak(void *out) {
  return 2.0 * CHAINS * STEPS * BLOCKS * THREADS / time_rounds(5, [&] { chains<<<BLOCKS, THREADS>>>(T(0.999), (T *)out); });
}

int main() {
  const size_t bytes = size_t(512) << 20; // far more than the cache holds
  char *from, *to;
  CHECK(cudaMalloc(&from, bytes));
  CHECK(cudaMalloc(&to, bytes));
  CHECK(cudaMemset(from, 0x5a, bytes));
  double time = time_rounds(200, [&] { CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); });
  printf("bandwidth=%.0f float=%.0f double=%.0f\n", 2 * bytes / time, peak<float>(to), peak<double>(to));
}
