// Prints the rate of a copy within the device, in GB/s of bytes read and written.
#include "device.cuh"

int main() {
  const size_t bytes = size_t(512) << 20; // far more than the cache holds
  char *from, *to;
  CHECK(cudaMalloc(&from, bytes));
  CHECK(cudaMalloc(&to, bytes));
  CHECK(cudaMemset(from, 0x5a, bytes));
  double time = time_rounds(200, [&] { CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); });
  printf("bandwidth=%.0f\n", 2 * bytes / time);
}
