#include "show.h"

static long fib(int n) {
  long x, y;
  if (n < 2) return n;
#pragma omp task shared(x)
  x = fib(n - 1);
#pragma omp task shared(y) if (n > 5) final(n < 9) mergeable
  y = fib(n - 2);
#pragma omp taskwait
  return x + y;
}

// The taskwait of the direct call waits for the caller's task too, but nothing can tell.
static long paths(int n) {
  long x, y;
  if (n < 2) return 1;
#pragma omp task shared(x) untied
  x = paths(n - 1);
  y = paths(n - 2);
#pragma omp taskwait
  return 2 * x + y;
}

static long solutions, visited;

struct board { char column[12]; };

static void queens(struct board b, int row, int n) {
  if (row == n) {
#pragma omp critical
    solutions++;
    return;
  }
  for (int c = 0; c < n; c++) {
    b.column[row] = c;
#pragma omp task untied
    {
      int safe = 1;
      for (int r = 0; r < row; r++) safe &= b.column[r] != c && abs(b.column[r] - c) != row - r;
#pragma omp atomic
      visited++;
      if (safe) queens(b, row + 1, n);
    }
  }
}

static void sort(double *x, int n) {
  if (n < 2) return;
  int low = 0, high = n - 1;
  for (double pivot = x[n / 2], t; low <= high;) {
    while (x[low] < pivot) low++;
    while (x[high] > pivot) high--;
    if (low <= high) t = x[low], x[low++] = x[high], x[high--] = t;
  }
  if (n < 50) {
    sort(x, high + 1), sort(x + low, n - low);
    return;
  }
#pragma omp task
  sort(x, high + 1);
  sort(x + low, n - low);
}

KERNEL void groups(double *x, int n) {
  double scale = 3, row[3];
#pragma omp parallel // remark: runs as fork-join
#pragma omp single
  {
#pragma omp taskgroup
    for (int i = 0; i < n; i += 100) {
#pragma omp task
      for (int j = i; j < n && j < i + 100; j++) {
#pragma omp task
        x[j] += j;
      }
    }
#pragma omp taskloop firstprivate(scale)
    for (int i = 0; i < n / 2; i++) x[i] += scale * x[n - 1 - i];
#pragma omp taskloop collapse(2) shared(row)
    for (int i = 0; i < 1; i++)
      for (int j = 0; j < 3; j++) row[j] = x[j] + i;
    x[0] += row[1] + row[2];
  }
}

static char larger_than_a_stack[16 << 20];

KERNEL void nested(double *x, int n) {
#pragma omp parallel // remark: runs as fork-join
#pragma omp masked
  {
#pragma omp taskloop
    for (int i = 0; i < n / 50; i++) {
#pragma omp taskloop grainsize(8)
      for (int j = 0; j < 50; j++) x[i * 50 + j] *= 0.5;
    }
#pragma omp task private(larger_than_a_stack)
    {
      memset(larger_than_a_stack, n % 100, sizeof larger_than_a_stack);
      x[3] += larger_than_a_stack[(int)x[4] & 0xffff];
    }
  }
}

static void wait_for_all(void) {
#pragma omp taskwait
}

static void submit(double *x) {
#pragma omp task
  *x += 1;
}

KERNEL void left_alone(double *x, int n) {
  long value = 0;
#pragma omp parallel // missed: also waits for a task of its caller
#pragma omp single
  {
#pragma omp task shared(value)
    value = paths(15);
    wait_for_all();
    x[0] += value;
  }
#pragma omp parallel // missed: returns while its tasks still run
#pragma omp single
  for (int i = 0; i < n; i++) submit(x + i);
#pragma omp parallel // missed: tasks with dependences
#pragma omp single
  for (int i = 1; i < 20; i++) {
#pragma omp task depend(in : x[i - 1]) depend(inout : x[i])
    x[i] += x[i - 1];
  }
#pragma omp parallel // missed: runs code with effects
  {
#pragma omp task
    {
#pragma omp atomic
      value++;
    }
  }
#pragma omp parallel // missed: under a final clause
#pragma omp single
#pragma omp task final(1)
  {
#pragma omp task
    x[1] += 1;
    x[2] += x[1];
  }
#pragma omp parallel // missed: may depend on each other
#pragma omp single
#pragma omp taskloop num_tasks(1)
  for (int i = 1; i < n; i++) x[i] += x[i - 1] / 2;
  printf("%ld\n", value);
}

int main(int argc, char **argv) {
  (void)argv;
  int n = 5000 + argc;
  long a, b;
  double *x = numbers(n);
#pragma omp parallel // remark: runs as fork-join
#pragma omp single nowait
  a = fib(argc + 18), b = paths(argc + 16);
#pragma omp parallel // remark: runs as fork-join
#pragma omp master
  queens((struct board){{0}}, 0, argc + 5);
#pragma omp parallel // remark: runs as fork-join
#pragma omp single
  sort(x, n);
  groups(x, n);
  nested(x, n);
  left_alone(x, n);
  printf("%ld %ld %ld %ld %ld\n", a, b, solutions, visited, fib(10));
  show("x", x, n * sizeof *x);
}
