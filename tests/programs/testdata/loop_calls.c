// Bodies with calls, local arrays and memory of their own.
// check: parallel
// flags: -fweft-disable=polyhedral
#include <errno.h>

#include "loops.h"

KERNEL static int is_prime(unsigned n) {
  for (unsigned d = 2; d * d <= n; d++)
    if (n % d == 0) return 0;
  return 1;
}

KERNEL int primes(unsigned n) {
  int count = 0;
  for (unsigned i = 2; i <= n; i++) count += is_prime(i); // remark: a reduction of 'count'
  return count;
}

KERNEL static double uniform(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1;
  return (*state >> 11) * 0x1p-53;
}

KERNEL long darts(long n) {
  long hits = 0;
  for (long i = 0; i < n; i++) { // remark: a reduction of 'hits'
    uint64_t state = i * 0x9e3779b97f4a7c15u;
    hits += uniform(&state) < uniform(&state);
  }
  return hits;
}

KERNEL void one_generator(double *out, uint64_t *state, int n) {
  for (int i = 0; i < n; i++) out[i] = uniform(state); // missed: the call of 'uniform'
}

KERNEL void windows(int *out, const int *in, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    int window[16];
    memcpy(window, in + i, sizeof window);
    out[i] = window[(window[0] + i) & 15];
  }
}

KERNEL void temporaries(double *out, int n, int m) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel
    double *row = malloc(m * sizeof *row);
    for (int j = 0; j < m; j++) row[j] = i * j;
    out[i] = row[i % m];
    free(row);
  }
}

KERNEL int last_error(double *out, const double *in, int n) {
  errno = 0;
  for (int i = 0; i < n; i++) out[i] = log(in[i]) > 0; // remark: runs in parallel
  return errno;
}

KERNEL void prints(int n) {
  for (int i = 0; i < n; i++) printf("%d\n", i); // missed: the call of 'printf'
}

int main(void) {
  int n = hide(3000), *a = ints(n);
  double *x = doubles(n), *y = doubles(n);
  uint64_t state = 1;
  printf("%d %ld\n", primes(n), darts(n));
  SHOW(one_generator(x, &state, n), x, n);
  SHOW(windows(a, ints(n + 16), n), a, n);
  SHOW(temporaries(y, n, hide(9)), y, n);
  printf("%d\n", last_error(y, x, n));
  x[10] = -1, x[n - 10] = 0;
  printf("%d\n", last_error(y, x, n));
  x[10] = 0, x[n - 10] = -1;
  printf("%d\n", last_error(y, x, n));
  prints(n / 1000);
}
