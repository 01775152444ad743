#include <cilk/cilk.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static

enum { N = 1200 };
static unsigned grid[N][N], line[N * N];
static int lengths[N];
struct shape { double scale; long n; };

APART unsigned steps(unsigned x) {
  unsigned n = 0;
  for (x = x % 1000 + 1; x != 1; n++)
    x = x % 2 ? 3 * x + 1 : x / 2;
  return n;
}

APART void simple(unsigned *to, const unsigned *from, const struct shape *s) {
  cilk_for (long i = 0; i < s->n; i++) // FIRES licm:; FIRES loop-spawn: serially when it has too little work; FIRES loop-spawn: chunks of
    to[i] += from[i] * (unsigned)s->scale + i;
}
APART void tiny(void) {
  cilk_for (int i = 0; i < 10; i++) // FIRES loop-spawn: serialised: it has too little work
    line[i] += i;
}
APART void column_alone(void) {
  cilk_for (int i = 0; i < 600; i++) // FIRES loop-spawn: serialised: it has too little work
    grid[i][0] += i;
}
APART void column_after_rows(void) {
  cilk_for (int i = 0; i < 600; i++)
    grid[i][1] += steps(i);
  cilk_for (int i = 0; i < 600; i++) // FIRES loop-spawn: chunks of
    grid[i][0] += i;
}
APART void few_but_long(void) {
  cilk_for (int i = 0; i < 4; i++) // NEVER loop-spawn:
    line[i] += steps(line[i]);
}
APART void directed(void) {
#pragma cilk grainsize 2
  cilk_for (int i = 0; i < 10; i++) // NEVER loop-spawn:
    line[i] += i;
}
APART void rows(int n, int m) {
  cilk_for (int i = 0; i < n; i++) { // FIRES loop-spawn: too little work; NEVER loop-spawn: chunks
    unsigned x = i;
    for (int j = 0; j < m; j++)
      *(volatile unsigned *)&grid[i][j] += x = x * 7 + grid[i][j] % 5; // which the loop optimisers leave alone
  }
}
APART void fixed_nest(void) {
  cilk_for (int i = 0; i < N; i++)
    cilk_for (int j = 0; j < 50; j++) // FIRES loop-spawn: serialised: the loop around it
      grid[i][j] += steps(i + j);
}
APART void triangle(int n) {
  cilk_for (int i = 0; i < n; i++)
    cilk_for (int j = 0; j < i; j++) { // FIRES loop-spawn: serially when the loop around it
      unsigned own[4] = {i, j, 3, 4};
      grid[i][j] += steps(own[j % 4]);
    }
}
APART void ragged(void) {
  cilk_for (int i = 0; i < N; i++)
    cilk_for (int j = 0; j < lengths[i]; j++) // NEVER loop-spawn:
      grid[i][j] += steps(j);
}
APART void cube(int n, int m, int k) {
  cilk_for (int i = 0; i < n; i++)
    cilk_for (int j = 0; j < m; j++)
      cilk_for (int l = 0; l < k; l++)
        line[(i * m + j) * k + l] += steps(i) + j * l;
}

static void show(void) {
  unsigned sum = 0;
  for (int i = 0; i < N * N; i++)
    sum = sum * 31 + (line[i] ^ grid[i / N][i % N]);
  printf("%u\n", sum);
}

int main(int argc, char **argv) {
  for (int n = argc - 1; n < N; n = 5 * n + 1) {
    simple(line, line + N * N / 2, &(struct shape){2.5, n * n / 2});
    rows(n, n), rows(2, n), rows(n, -1), triangle(n / 2), cube(n, 3, 5), cube(2, n, 3), cube(1, 2, n);
    show();
  }
  lengths[7] = N, lengths[9] = 1;
  tiny(), column_alone(), column_after_rows(), few_but_long(), directed(), fixed_nest(), ragged(), show();
}
