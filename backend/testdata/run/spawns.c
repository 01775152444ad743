#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORDS = 40, DEPTH = 12, N = 20000 };

struct big { long word[WORDS]; };
struct run { long first, length; }; // of consecutive numbers

struct big sums(struct big in, long depth);
void variadic(long *out, long size, ...);
void regions(long *a, long *b);
void unwinds(long *out);
void in_order(struct run *reducer, long n);

static int workers;

void add(struct big *out, const struct big *a, const struct big *b) {
  for (int i = 0; i < WORDS; i++) out->word[i] = a->word[i] + b->word[i];
}

// Waits for a second caller.
void meet(void) {
  static atomic_uint calls;
  unsigned pair_end = (calls++ | 1) + 1;
  while (workers > 1 && calls < pair_end) sched_yield();
}

void slowly_store(long *p, long x) {
  usleep(5000);
  *p = x;
}

void identity(struct run *view) { *view = (struct run){0, 0}; }

void reduce(struct run *left, const struct run *right) {
  if (!left->length) left->first = right->first;
  assert(left->first + left->length == right->first);
  left->length += right->length;
}

void append(struct run *view, long x, long worker) {
  assert(worker >= 0 && worker < workers);
  reduce(view, &(struct run){x, 1});
}

static void *unwind_thread(void *out) {
  unwinds(out);
  abort();
}

int main(void) {
  workers = atoi(getenv("EXPECTED_WORKERS"));
  struct big in;
  for (int i = 0; i < WORDS; i++) in.word[i] = i;
  struct big out = sums(in, DEPTH);
  for (int i = 0; i < WORDS; i++) assert(out.word[i] == (long)i << DEPTH);

  long a = 0, b = 0;
  variadic(&a, 100, 42L);
  assert(a == 42);
  regions(&a, &b);
  assert(a == 3);

  pthread_t thread;
  assert(!pthread_create(&thread, NULL, unwind_thread, &a) && !pthread_join(thread, NULL));
  assert(a == 5);

  struct run all = {0, 0};
  in_order(&all, N);
  assert(all.first == 0 && all.length == 2 * N);
}
