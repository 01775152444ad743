// Loops that only spawn.
#include <cilk/cilk.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static

enum { N = 3000, SIDE = 50 };
static unsigned out[2 * N], in[N + 1], grid[SIDE][SIDE];
int bound = N;
struct job { int n, step; unsigned *to; };

APART void work(unsigned *to, unsigned x) {
  for (int k = x % 50; k >= 0; k--) x = x * 31 + 7;
  *to += x;
}
void (*volatile chosen)(unsigned *, unsigned) = work;
APART void unknown(unsigned *to, unsigned x) { chosen(to, x); }
static void tiny(unsigned *to, unsigned x) { *to += x * x; }

APART void plain(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn work(&out[i], i);
  cilk_sync;
}
APART void small_tasks(long n) {
  for (long i = n - 1; i >= 0; i -= 3) // FIRES tapir-loops: parallel loop
    cilk_spawn tiny(&out[i], i); // NEVER serialize:
}
APART void pointers(unsigned *p, unsigned *end) {
  for (unsigned k = 5; p != end; p++, k += 3) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(p, k);
}
APART void tested_last(int n) {
  int i = 0;
  do // FIRES tapir-loops: parallel loop
    cilk_spawn work(&out[i], i + 1);
  while (++i < n);
}
APART void conditional(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    if (in[i] % 3) cilk_spawn work(&out[i], in[i + 1]);
}
APART void two_each(int n) {
  for (int i = 0; i < n; i++) { // FIRES tapir-loops: parallel loop
    cilk_spawn work(&out[2 * i], i);
    cilk_spawn work(&out[2 * i + 1], i + 1);
  }
}
APART void triangle(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    for (int j = 0; j <= i; j++) // FIRES tapir-loops: parallel loop
      cilk_spawn unknown(&grid[i][j], i * j);
}
APART void loaded(const struct job *job) {
  for (int i = 0; i < job->n; i += job->step) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(&job->to[i], i);
}
APART void never_read(const struct job *job, int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(&job->to[i], i);
}
APART int counted(void) {
  int i;
  for (i = 1; i < bound; i += 7) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(&out[i], i);
  cilk_sync;
  return i;
}
APART void peek(unsigned *to, const int *count, int is_last) { unknown(to, is_last ? *count : 0); }
APART int in_memory(int n) {
  int count = 3;
  for (int i = 0; i < n; i++) { // FIRES tapir-loops: parallel loop
    count += 2;
    cilk_spawn peek(&out[i], &count, i == n - 1);
  }
  cilk_sync;
  return count;
}
APART void more_to_do(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(&out[i], i);
  for (int i = 0; i < bound; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn unknown(&out[N + i], i);
  unknown(&in[0], 1);
}
static inline __attribute__((always_inline)) void framed(int i) {
  unsigned fixed = i, varying[i % 5 + 1];
  varying[i % 5] = 1;
  unknown(&fixed, i), unknown(&varying[i % 5], i);
  if (fixed == 1 && i == 1) abort();
  out[i] += fixed + varying[i % 5];
}
APART void own_frame(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn framed(i);
}
APART void parse(unsigned *to) {
  *to += strtoul("12", NULL, 10) + (errno == EDOM);
}
APART void with_errno(int n) {
  errno = EDOM;
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn parse(&out[i]);
}

static void zero(void *view) { ((unsigned *)view)[0] = 0, ((unsigned *)view)[1] = 1; }
static void join(void *left, void *right) {
  unsigned *l = left, *r = right;
  l[0] = l[0] * r[1] + r[0], l[1] *= r[1];
}
static struct hash { unsigned value, scale; } cilk_reducer(zero, join) order = {0, 1};
APART void note(unsigned x) {
  work(&x, x);
  order.value = order.value * 33 + x, order.scale *= 33;
}
APART void in_order(int n) {
  for (int i = 0; i < n; i++) // FIRES tapir-loops: parallel loop
    cilk_spawn note(i);
  note(n);
}

// Task i + 1 overwrites the argument of task i.
APART void overwritten(int n) {
  for (int i = 0; i < n; i++) // DECLINES tapir-loops: a later task may overwrite
    cilk_spawn work(&in[i], in[i + 1]);
}
APART void read_before_change(int n) {
  for (int i = 0; i < n; i++) // DECLINES tapir-loops: more to do before the sync
    cilk_spawn work(&out[i], in[i]);
  for (int i = 0; i < n; i++) in[i] ^= i;
}
APART void packed(int n) {
  for (int i = 0, k = 0; i < n; i++) // DECLINES tapir-loops: fixed step
    if (i % 5) cilk_spawn work(&out[k++], i);
}
APART void busy(int n) {
  for (int i = 0; i < n; i++) { // DECLINES tapir-loops: more than spawn
    in[i] += i;
    cilk_spawn work(&out[i], i);
  }
}
APART void left_early(int n) {
  for (int i = 0; i < n; i++) { // DECLINES tapir-loops: counted loop
    cilk_spawn work(&out[i], i);
    if (in[i] % 512 == 0) break;
  }
}
APART void tree(unsigned *to, int n) {
  if (n < 4) return work(to, n);
  for (int i = 0; i < 4; i++) // DECLINES tapir-loops: in a recursion
    cilk_spawn tree(to + n / 4 * i, n / 4);
}

int main(void) {
  for (int i = 0; i <= N; i++) in[i] = i * 2654435761u >> 7;
  const int sizes[] = {0, 1, 2, 37, N};
  for (int s = 0; s < 5; s++) {
    int n = bound = sizes[s];
    plain(n), small_tasks(n), pointers(out, out + n), tested_last(n), conditional(n), two_each(n);
    triangle(n % SIDE), loaded(&(struct job){n, 1 + s, out}), never_read(n ? &(struct job){.to = out} : NULL, n);
    more_to_do(n), own_frame(n), with_errno(n), in_order(n);
    overwritten(n), read_before_change(n), packed(n), busy(n), left_early(n), tree(out, n);
    unsigned digest = counted();
    digest += in_memory(n);
    for (int i = 0; i < 2 * N; i++) digest = digest * 131 + out[i] + in[i / 2] + grid[i / SIDE % SIDE][i % SIDE];
    printf("%u %u\n", digest, order.value);
  }
}
