// A minimum or maximum with the place where it is found: the first of equal values must win.
// check: parallel
// flags: -fweft-disable=polyhedral
#include "loops.h"

KERNEL int argmax(const double *a, int n) {
  int where = 0;
  double best = a[0];
  for (int i = 1; i < n; i++) // remark: a reduction of 'where'
    if (a[i] > best) best = a[i], where = i;
  return where;
}

KERNEL void longest_chain(long n) {
  long start = 0, longest = 0;
  for (long i = 1; i < n; i++) { // remark: a reduction of 'start'
    long steps = 0;
    for (long x = i; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;
    if (longest < steps) longest = steps, start = i;
  }
  printf("%ld %ld\n", start, longest);
}

KERNEL void closest_pair(const int *a, int n, unsigned nearest) {
  int first = -1, second = -1;
  for (int i = 0; i < n; i++) // remark: a reduction of 'second'
    for (int j = 0; j < i; j++) {
      unsigned distance = (a[i] - a[j]) * (a[i] - a[j]);
      if (distance < nearest) nearest = distance, first = i, second = j;
    }
  printf("%d %d %u\n", first, second, nearest);
}

KERNEL int last_of_equals(const int *a, int n) {
  int where = 0, best = 0;
  for (int i = 0; i < n; i++) // missed: from the one before
    if (a[i] >= best) best = a[i], where = i;
  return where;
}

KERNEL int records(const int *a, int n) {
  int count = 0, best = 0;
  for (int i = 0; i < n; i++) // missed: from the one before
    if (a[i] > best) best = a[i], count++;
  return count;
}

KERNEL int runner_up(const int *a, int n) {
  int second = 0, best = 0;
  for (int i = 0; i < n; i++) // missed: from the one before
    if (a[i] > best) second = best, best = a[i];
  return second;
}

int main(void) {
  int n = hide(3000), *a = ints(n);
  double *x = doubles(n);
  for (int i = 0; i < n; i++) x[i] = i % 7 == 3 ? NAN : a[i] % 500;
  printf("%d %d %d\n", argmax(x, n), argmax(x + 3, n - 3), argmax(x, hide(1)));
  longest_chain(n);
  closest_pair(a, n / 10, hide(-1));
  closest_pair(a, n / 10, hide(0));
  printf("%d %d %d\n", last_of_equals(a, n), records(a, n), runner_up(a, n));
}
