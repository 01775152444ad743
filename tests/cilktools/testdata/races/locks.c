/* Locks of each kind keep their holders apart, and only them. */
#include <cilk/cilk.h>
#include <cilk/cilksan.h>
#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER, many[100];
pthread_once_t once = PTHREAD_ONCE_INIT;
atomic_flag spin = ATOMIC_FLAG_INIT;
atomic_int counter, claimed[100];
mtx_t c11;
Cilksan_fake_mutex fake;
int guarded[6], split, mixed, escaped, table, limit = 5, cells[100], unclaimed;

static void fill(void) { table = 7; }

static void work(int i) {
  pthread_mutex_lock(&left), guarded[0]++, pthread_mutex_unlock(&left);
  if (pthread_mutex_trylock(&right) == 0) guarded[1]++, pthread_mutex_unlock(&right);
  mtx_lock(&c11), guarded[2]++, mtx_unlock(&c11);
  while (atomic_flag_test_and_set(&spin)) {
  }
  guarded[3]++;
  atomic_flag_clear(&spin);
  __cilksan_acquire_lock(&fake), guarded[4]++, __cilksan_release_lock(&fake);
  __cilksan_disable_checking(), guarded[5]++, __cilksan_enable_checking();
  pthread_once(&once, fill);
  counter += table;
  pthread_mutex_lock(&many[i]), cells[i] += limit, pthread_mutex_unlock(&many[i]);

  pthread_mutex_lock(i % 2 ? &left : &right);
  split = i; // race
  pthread_mutex_unlock(i % 2 ? &left : &right);
  if (!atomic_exchange(&claimed[i], 1)) unclaimed = i; // race
}

static void escape(void) { escaped = 1; } // race

int main(void) {
  mtx_init(&c11, mtx_plain);
  cilk_for (int i = 0; i < 100; i++) work(i);

  cilk_spawn { __atomic_fetch_add(&mixed, 1, __ATOMIC_RELAXED); } // race
  mixed = 0; // race

  pthread_mutex_lock(&left);
  cilk_spawn escape();
  pthread_mutex_unlock(&left);
  pthread_mutex_lock(&left);
  escaped = 2; // race
  pthread_mutex_unlock(&left);
}
// report: atomic write at
