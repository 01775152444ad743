// With an argument it runs the region that has the race of that name, and with none, those that have no race.
#include <stdio.h>
#include <string.h>

enum { N = 100 };
static double x[N], y[N];

static int fib(int n, int waits) {
  int a = 0, b = 0;
  if (n < 2) return n;
#pragma omp task shared(a)
  a = fib(n - 1, waits); // race: task
#pragma omp task shared(b)
  b = fib(n - 2, waits);
  if (waits) {
#pragma omp taskwait
  }
  int sum = a + b;
#pragma omp taskwait
  return sum;
}

int main(int argc, char **argv) {
  const char *wanted = argc > 1 ? argv[1] : "";
  double sum = 0, t, window[4];
  int count = 0, result;
  if (!strcmp(wanted, "sum")) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) sum += x[i]; // race: sum
  }
  if (!strcmp(wanted, "neighbour")) {
#pragma omp parallel for reduction(+ : count)
    for (int i = 0; i < 5000; i++) count += i == 8 || i == 9 ? ++y[0] : 1; // race: neighbour
  }
#pragma omp parallel for private(t, window) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) window[k] = x[(i + k) % N];
    t = window[i % 4];
    sum += y[i] = t;
#pragma omp critical
    count++;
  }
#pragma omp parallel
#pragma omp single
  result = fib(6, strcmp(wanted, "task"));
  printf("%g %d %d\n", sum, count, result);
}
