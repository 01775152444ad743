// Library calls whose last bit differs on a device: without -fapprox-func the output must be clang's.
#include <math.h>
#include <stdio.h>
#define N 2000
double y[N];
int main(void) {
  for (int i = 0; i < N; i++) y[i] = sin(i * 0.37) + exp(i * 0.001); // missed: -fapprox-func
  for (int i = 0; i < N; i++) y[i] = y[i] * 3 - i; // remark: runs on the GPU
  unsigned long h = 0;
  for (int i = 0; i < N; i++) h = h * 31 + (union { double d; unsigned long u; }){y[i]}.u;
  printf("%lx\n", h);
}
