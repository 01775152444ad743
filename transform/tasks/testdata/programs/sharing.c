// Tasks that share variables and do not race, though it looks as if they did.
#include <cilk/cilk.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#define APART __attribute__((noinline)) static

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

APART int published(void) {
  int wrong = 0;
  for (int round = 1; round <= 300; round++) {
    int data = 0;
    atomic_int ready = 0;
    cilk_scope {
      cilk_spawn {
        for (int i = 0; i < 50 && !atomic_load(&ready); i++)
          sched_yield();
        wrong += atomic_load(&ready) && data != round;
      }
      sched_yield();
      data = round;
      atomic_store(&ready, 1);
    }
  }
  return wrong;
}

// The second section must not reuse what the first one stored.
APART long twice_locked(int n) {
  long counter = 0;
  cilk_for (int i = 0; i < n; i++) {
    pthread_mutex_lock(&lock), counter++, pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock), counter += 2, pthread_mutex_unlock(&lock);
  }
  return counter;
}

APART void spin_locked(long *restrict total, int n) {
  atomic_flag held = ATOMIC_FLAG_INIT;
  cilk_for (int i = 0; i < n; i++)
    for (int k = 0; k < 2; k++) {
      while (atomic_flag_test_and_set(&held))
        sched_yield();
      *total += i;
      atomic_flag_clear(&held);
    }
}

APART long tickets(int n) {
  atomic_int next = 0;
  int *owner = calloc(n, sizeof *owner);
  cilk_for (int i = 0; i < n; i++)
    owner[atomic_fetch_add_explicit(&next, 1, memory_order_relaxed)] = i;
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += owner[i];
  free(owner);
  return sum;
}

APART int flagged(void) {
  volatile int done = 0;
  cilk_spawn { sched_yield(), done = 1; }
  while (!done)
    sched_yield();
  return done;
}

// A polynomial hash: associative, and it shows any change of order.
struct hash { unsigned value, power; };
static void empty(void *view) { *(struct hash *)view = (struct hash){0, 1}; }
static void join(void *left, void *right) {
  struct hash *l = left, *r = right;
  *l = (struct hash){l->value * r->power + r->value, l->power * r->power};
}
static struct hash cilk_reducer(empty, join) text;
static void put(unsigned c) { join(&text, &(struct hash){c, 31}); }

APART void write_out(int n, unsigned c) {
  for (int i = 0; i < n; i++)
    put(c + i);
}
static void tree(int depth, unsigned c) {
  put(c);
  if (depth == 0)
    return;
  cilk_spawn tree(depth - 1, 2 * c);
  put(depth);
  tree(depth - 1, 2 * c + 1);
}
APART unsigned ordered(int n) {
  put(1);
  write_out(n, 2);
  cilk_spawn write_out(n, 3); // NEVER detach-motion:
  put(4);
  cilk_spawn {
    cilk_spawn write_out(n, 5);
    write_out(n, 6);
  }
  for (int i = 0; i < 100; i++) {
    put(i);
    if (i % 10 == 0)
      tree(8, i);
  }
  cilk_for (int i = 0; i < n; i++)
    put(i);
  put(7);
  cilk_sync;
  struct hash *all = &text;
  return all->value;
}

int main(int argc, char **argv) {
  long total = 0;
  spin_locked(&total, 20000 * argc);
  printf("%d %ld %ld %ld\n", published(), twice_locked(50000 * argc), total, tickets(100000 * argc));
  printf("%d %u %u\n", flagged(), ordered(10 * argc), ordered(100000 * argc));
}
