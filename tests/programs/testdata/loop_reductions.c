// Reductions whose parts overflow, or meet NaNs and zeros of both signs.
// check: parallel
// flags: -fweft-disable=polyhedral
#include <limits.h>

#include "loops.h"

KERNEL int sum(const int *a, int n, int total) {
  for (int i = 0; i < n; i++) total += a[i]; // remark: a reduction of 'total'
  return total;
}

KERNEL void several(const int *a, int n) {
  unsigned product = 1, all = -1, odd = 0;
  int least = INT_MAX;
  for (int i = 0; i < n; i++) { // remark: a reduction of 'least'
    product *= a[i] | 1, all &= a[i] | 0xf00, odd ^= a[i];
    if (a[i] < least) least = a[i];
  }
  printf("%u %u %u %d\n", product, all, odd, least);
}

KERNEL int narrow(const int *a, int n) {
  unsigned char check = 7;
  short balance = 0;
  for (int i = 0; i < n; i++) check += a[i] & 255, balance -= a[i] % 999; // remark: a reduction of 'check'
  return check * 100000 + balance;
}

KERNEL double greatest(const double *a, int n, double most) {
  for (int i = 0; i < n; i++) // remark: a reduction of 'most'
    if (a[i] > most) most = a[i];
  return most;
}

KERNEL double forgets_nan(const double *a, int n, double most) {
  for (int i = 0; i < n; i++) most = most > a[i] ? most : a[i]; // missed: uses the value of 'most'
  return most;
}

KERNEL double rounds(const double *a, int n) {
  double total = 0;
  for (int i = 0; i < n; i++) total += a[i]; // missed: would change its rounding
  return total;
}

KERNEL int restarts(const int *a, int n) {
  int run = 0;
  for (int i = 0; i < n; i++) run = a[i] % 7 ? run + 1 : 0; // missed: uses the value of 'run'
  return run;
}

KERNEL int last_multiple(const int *a, int n, int of) {
  int last = -1;
  for (int i = 0; i < n; i++) // remark: the last value of 'last'
    if (a[i] % of == 1) last = i;
  return last;
}

int main(void) {
  int n = hide(1000), *a = ints(n), *big = ints(n);
  for (int i = 0; i < n; i++) big[i] = i / 2 % 2 ? -INT_MAX + 1 : INT_MAX - 1;
  printf("%d %d %d %d\n", sum(a, n, 5), sum(big, n, -INT_MAX + 1), narrow(a, n), restarts(a, n));
  printf("%d %d\n", last_multiple(a, n, hide(97)), last_multiple(a, n, hide(1)));
  several(a, n);
  double *x = doubles(n);
  printf("%a %a\n", rounds(x, n), greatest(x, n, 0));
  for (int i = 0; i < n; i++) x[i] = i % 5 == 0 ? NAN : i < 300 ? -x[i] : i < 320 ? -0.0 : 0.0;
  printf("%a %a %a\n", greatest(x, n, -INFINITY), greatest(x, n, NAN), forgets_nan(x, n, 1));
}
