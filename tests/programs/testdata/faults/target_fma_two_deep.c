// A nest gets the FMA of a wrapper that is two calls away.
// flags: -O2
#include "../show.h"
enum { N = 300 };
double a[N][N], x[N];
static inline __attribute__((always_inline)) void update(double scale) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = scale * x[j] + a[i][j];
}
static inline __attribute__((always_inline)) void twice(double scale) { update(scale), update(scale / 3); }
#ifdef __x86_64__
APART __attribute__((target("fma"))) void fused(double scale) { twice(scale); }
#endif
APART void plain(double scale) { twice(scale); }
int main(void) {
  for (int i = 0; i < N; i++) x[i] = i / 7.0;
  plain(0.1), SHOW(a);
#ifdef __x86_64__
  if (__builtin_cpu_supports("fma")) fused(-0.1), SHOW(a);
#endif
}
