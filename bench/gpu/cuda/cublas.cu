// The products by cuBLAS. Its pedantic mode keeps them off the tensor cores.
#include <cublas_v2.h>

#include "device.cuh"

static cublasHandle_t handle;

extern "C" void prepare() {
  CHECK(cublasCreate(&handle));
  CHECK(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
}

// cuBLAS reads by columns, so it is given the transposed product, B' A'.
template <class T, class Gemm> static double multiply(Gemm gemm, int rounds, int n, const T *a, const T *b, T *c) {
  const T one = 1;
  return time_product(rounds, n, a, b, c, [&](const T *da, const T *db, T *dc) {
    CHECK(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, db, n, da, n, &one, dc, n));
  });
}

extern "C" double multiply_floats(int rounds, int n, const float *a, const float *b, float *c) {
  return multiply(cublasSgemm, rounds, n, a, b, c);
}

extern "C" double multiply_doubles(int rounds, int n, const double *a, const double *b, double *c) {
  return multiply(cublasDgemm, rounds, n, a, b, c);
}
