// Only threads of the program start and join workers, and the runtime maps their stacks itself. So a
// worker never calls malloc or free for the runtime's sake, which would make glibc reserve an arena
// for it, and a stack is gone as soon as its thread is, where glibc would keep it.
#include "pool.h"
#include "../abi.h"
#include "../system/host.h"
#include "../system/stack.h"
#include "state.h"
#include "../system/system.h"
#include "thread.h"
#include "worker.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD = 64 << 10, JOIN_NS = 1000 * 1000 * 1000 };

struct thread {
  pthread_t handle;
  char *low, *high; // of its stack; high is null unless it is yet to be joined
  size_t overhead;
  sigset_t mask;
};

static struct thread threads[WEFT_MAX_WORKERS];
static atomic_bool lock;          // held in critical sections only
static _Atomic size_t stack_size; // which all workers have that are not dismissed

// Registration

static pthread_key_t key; // to &callers in a thread of the program, and to its record in a worker's
static bool has_key;
static atomic_uint callers;

static void unregister(void *value) {
  if (value == &callers) callers--;
}

bool weft_rt_is_registered(void) { return has_key && pthread_getspecific(key); }

bool weft_rt_register(void) {
  if (!has_key || pthread_setspecific(key, &callers) != 0) return false;
  callers++;
  return true;
}

// Only one thread of the program works under an outermost region, so each can be number 0.
uint64_t weft_rt_worker_number(void) {
  struct weft_worker *self = weft_rt_is_registered() ? weft_current() : NULL;
  unsigned number = self ? (unsigned)(self - weft_rt_worker) : 0;
  if (number >= weft_first_on_loan()) return number - weft_first_on_loan();
  return number < weft_rt_pool.size ? number : 0;
}

// A forked child has only the thread that forked, and starts a pool of its own.
static void forget_pool(void) {
  memset(threads, 0, weft_rt_pool.size * sizeof *threads);
  memset(weft_rt_worker, 0, weft_rt_pool.in_use * sizeof *weft_rt_worker);
  memset(weft_rt_worker + weft_first_on_loan(), 0, weft_rt_pool.loan.size * sizeof *weft_rt_worker);
  memset(&weft_rt_pool, 0, sizeof weft_rt_pool);
  lock = false;
  stack_size = 0;
  callers = has_key && pthread_getspecific(key) == &callers;
}

__attribute__((constructor(101))) static void start(void) {
  has_key = pthread_key_create(&key, unregister) == 0;
  pthread_atfork(NULL, NULL, forget_pool);
}

// One thread

// Nobody may come to join this thread, so it unmaps what it can of its own stack. The last thread of
// a process needs all of it, to run the program's exit handlers.
static void trim_stack(struct thread *thread) {
  if (!callers) return;
  char *kept = thread->high - thread->overhead;
  weft_rt_unmap(thread->low, (size_t)(kept - thread->low));
  thread->low = kept;
}

static void *run(void *arg) {
  struct thread *thread = arg;
  struct weft_worker *self = &weft_rt_worker[thread - threads];
  pthread_setspecific(key, thread);
  weft_rt_stack = (struct weft_stack){(uintptr_t)thread->low + GUARD, (uintptr_t)thread->high, WEFT_THREAD_STACK};
  self->thread_id = weft_rt_thread_id();
  pthread_sigmask(SIG_SETMASK, &thread->mask, NULL);
  sigjmp_buf escape;
  self->escape = &escape;
  if (sigsetjmp(escape, false)) {
    weft_rt_pool.living--;
    self->rest = WEFT_NO_THREAD;
    self->root = NULL;
  } else {
    weft_rt_serve(self);
  }
  POKE(weft_rt_thread.worker, NULL);
  pthread_setspecific(key, NULL);
  trim_stack(thread);
  return NULL;
}

// Joins a thread that is ending, if there is one, and reports whether it is gone. It may be running
// destructors of the program's that wait for the caller, and pthread_join is a cancellation point.
static bool reap(struct thread *thread) {
  if (!thread->high) return true;
  for (uint64_t until = weft_rt_now_ns() + JOIN_NS; pthread_tryjoin_np(thread->handle, NULL) != 0; sched_yield())
    if (weft_rt_now_ns() > until) return false;
  weft_rt_unmap(thread->low, (size_t)(thread->high - thread->low));
  thread->high = NULL;
  return true;
}

// Returns a hint far below where the kernel would map a stack, if the address space has room. The program's
// arrays then lie beside each other as they do in clang's build, which decides what a masked load off
// the end of one costs.
static void *out_of_the_way(unsigned number, size_t size) {
  const uint64_t distance = (UINT64_C(1) << 36) + (uint64_t)number * 2 * size; // `next` varies a little
  void *next = weft_rt_map(GUARD);
  if (next) weft_rt_unmap(next, GUARD);
  return (uintptr_t)next / 2 > distance ? (void *)(uintptr_t)((uintptr_t)next - distance) : NULL;
}

static bool launch(struct thread *thread, size_t size) {
  void *hint = out_of_the_way((unsigned)(thread - threads), size);
  void *low = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (low == MAP_FAILED) return false;
  thread->low = low;
  thread->high = thread->low + size;
  pthread_attr_t attr;
  pthread_attr_init(&attr);
  bool started = mprotect(low, GUARD, PROT_NONE) == 0 && pthread_attr_setstack(&attr, thread->low + GUARD, size - GUARD) == 0 &&
                 pthread_create(&thread->handle, &attr, run, thread) == 0;
  pthread_attr_destroy(&attr);
  if (!started) {
    weft_rt_unmap(low, size);
    thread->high = NULL;
  }
  return started;
}

static bool start_worker(unsigned number, size_t size) {
  struct weft_worker *w = &weft_rt_worker[number];
  w->dismissed = w->engaged = w->dealt = false;
  w->level = 0;
  w->rest = WEFT_AWAKE;
  weft_rt_pool.searching++;
  weft_rt_pool.living++;
  if (launch(&threads[number], size)) return true;
  weft_rt_pool.living--;
  weft_rt_pool.searching--;
  w->rest = WEFT_NO_THREAD;
  return false;
}

// All threads

bool weft_rt_pool_is_full(size_t stack) { return stack <= stack_size && weft_rt_pool.living + 1 == weft_rt_pool.size; }
bool weft_rt_pool_is_usable(size_t stack) { return stack <= stack_size && weft_rt_pool.living; }

static void dismiss_all(void) {
  for (unsigned i = 1; i < weft_rt_pool.size; i++) {
    weft_rt_worker[i].dismissed = true;
    if (!weft_rt_wake(&weft_rt_worker[i])) weft_rt_futex_wake(&weft_rt_worker[i].rest); // from a nap
  }
  for (unsigned i = 1; i < weft_rt_pool.size; i++) {
    struct weft_worker *w = &weft_rt_worker[i];
    while (w->rest != WEFT_NO_THREAD && !(w->engaged && weft_has_callers())) sched_yield();
    if (w->rest == WEFT_NO_THREAD) reap(&threads[i]);
  }
}

static void set_up(unsigned (*cpus)(void)) {
  unsigned size = (unsigned)weft_rt_workers();
  for (unsigned i = 1; i < size; i++) weft_rt_worker[i].rest = WEFT_NO_THREAD;
  weft_rt_pool.cpus = cpus();
  weft_rt_pool.in_use = size;
  weft_rt_pool.size = size;
}

void weft_rt_set_up_pool(unsigned (*cpus)(void)) {
  if (weft_rt_pool.size) return;
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  weft_lock(&lock);
  if (!weft_rt_pool.size) set_up(cpus);
  weft_unlock(&lock);
  weft_rt_end_critical(&section);
}

void weft_rt_fill_pool(size_t stack, const sigset_t *callers_mask) {
  weft_lock(&lock);
  if (!weft_rt_pool.size) set_up(weft_rt_affinity_cpus);
  if (stack > stack_size) {
    dismiss_all();
    size_t least = weft_rt_main_stack_size();
    stack_size = stack < least ? least : (stack + GUARD - 1) / GUARD * GUARD;
  }
  sigset_t mask = weft_rt_async_signals();
  sigorset(&mask, &mask, callers_mask);
  sigdelset(&mask, WEFT_STOP_SIGNAL);
  size_t overhead = weft_rt_stack_overhead(), size = stack_size + overhead, spare = weft_rt_spare_memory();
  for (unsigned i = 1; i < weft_rt_pool.size && size <= spare; i++) {
    if (weft_rt_worker[i].rest != WEFT_NO_THREAD || !reap(&threads[i])) continue;
    threads[i] = (struct thread){.overhead = overhead, .mask = mask};
    if (!start_worker(i, size)) break;
    spare -= size;
  }
  weft_unlock(&lock);
}

void weft_rt_drain_pool(void) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  weft_lock(&lock);
  dismiss_all();
  weft_unlock(&lock);
  weft_rt_end_critical(&section);
}

#if __has_feature(thread_sanitizer)
// ThreadSanitizer reports a thread that has ended and was never joined.
__attribute__((destructor(101))) static void drain_at_exit(void) {
  if (!weft_has_callers()) weft_rt_drain_pool();
}
#endif
