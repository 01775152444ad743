// What the CUDA rivals share: checked calls, arrays on the device and a timer.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CHECK(call)                                                                          \
  do {                                                                                       \
    if (int status = (call)) {                                                               \
      fprintf(stderr, "%s:%d: error: %s failed with %d\n", __FILE__, __LINE__, #call, status); \
      exit(1);                                                                               \
    }                                                                                        \
  } while (0)

// A copy of a host's array in a plain device allocation.
template <class T> struct Mirror {
  T *at;
  size_t bytes;

  Mirror(const T *host, size_t count) : bytes(count * sizeof(T)) {
    CHECK(cudaMalloc(&at, bytes));
    CHECK(cudaMemcpy(at, host, bytes, cudaMemcpyHostToDevice));
  }
  Mirror(const Mirror &) = delete;
  ~Mirror() { cudaFree(at); }

  void copy_to(T *host) const { CHECK(cudaMemcpy(host, at, bytes, cudaMemcpyDeviceToHost)); }
};

// The nanoseconds of a round, taken as TIME_ROUNDS takes them.
template <class Round> double time_rounds(int rounds, Round round) {
  round();
  round();
  CHECK(cudaDeviceSynchronize());
  auto start = std::chrono::steady_clock::now();
  for (int done = 2; done < rounds; done++) round();
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / (rounds - 2);
}

// Times product(a, b, c) on the device's copies of three square matrices.
template <class T, class Product> double time_product(int rounds, int n, const T *a, const T *b, T *c, Product product) {
  size_t count = size_t(n) * n;
  Mirror<T> da(a, count), db(b, count), dc(c, count);
  double time = time_rounds(rounds, [&] { product(da.at, db.at, dc.at); });
  dc.copy_to(c);
  return time;
}
