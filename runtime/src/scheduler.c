// Work stealing. Each worker has a deque of jobs: it adds and removes the newest, and thieves split
// the oldest. Owners work on a job without the deque's lock, which only keeps the job alive while a
// thief looks at it. Nobody is ever obliged to steal, so a missed wake-up or a thread that could not
// be started costs time and nothing else.
//
// A thread of the program borrows a worker for its outermost region: number 0 if that is free, else
// one beyond the pool's, which are 1 to size-1. A pool worker's thread starts when there is first
// work for it, and ends when it has slept for long, so the pool never keeps a process alive.
//
// A steal moves a dozen cache lines between cores, one after the other. So work that is meant for a
// certain worker is also put in its inbox, from which an idle worker gets it with a third as many.
//
// A worker that waits at a join steals only under the same outermost region, and no less deeply
// nested than itself. So its stack stays near the serial program's, and no thread of the program
// runs another's work.
//
// The program's own threads come first: each one that is in a region beside another keeps one of the
// pool's workers idle, and those of an OpenMP team, which has the CPUs already, run serially.
#include "scheduler.h"
#include "abi.h"
#include "config.h"
#include "pace.h"
#include "spin.h"
#include "stats.h"
#include "thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdalign.h>
#include <string.h>

enum {
  MAX_GUESTS = 256, // threads of the program in regions at once; any more run serially
  PATIENCE = 32,    // searches for which a job is left to its heir
  SEARCHES_PER_CLOCK_READ = 32,
  LINGER_NS = 4 * 1000, // by which workers that were dealt equal shares may end apart
  YIELD_NS = 10 * 1000, // after this, the thread with the work may be waiting for this CPU
  SPIN_NS = 250 * 1000, // several times the cost of a sleep and a wake-up
  CROWDED_SPIN_NS = 30 * 1000,
  RETIRE_NS = 900 * 1000 * 1000,
  WAKE_FAN_OUT = 2, // those woken wake others in turn
};

enum rest { AWAKE, IDLE, JOINING, NO_THREAD };

struct inbox {
  atomic_bool full; // whoever clears it has the loot
  struct weft_loot loot;
  const void *_Atomic soon[2]; // hints, which may be read at any time
};

struct weft_worker {
  // What thieves poll: 0 if the deque is empty, else 1 + the heir of its oldest job.
  alignas(WEFT_CACHE_LINE) atomic_uint offer;
  atomic_bool lock;
  struct weft_job *oldest, *newest;

  alignas(WEFT_CACHE_LINE) struct inbox inbox;
  alignas(WEFT_CACHE_LINE) atomic_uint rest;

  // The worker of the outermost region, null in an idle one, and the depth of nesting under it.
  alignas(WEFT_CACHE_LINE) struct weft_worker *_Atomic root;
  atomic_uint level;
  atomic_bool borrowed;
  bool dealt; // it has had a share of a deal since it last looked for work
};

static struct {
  atomic_uint state;
  unsigned size, cpus;
  atomic_uint in_use;                             // bounds the workers that have had a thread
  atomic_uint guests;                             // borrowed workers other than number 0
  atomic_uint resting;                            // workers that are not AWAKE
  alignas(WEFT_CACHE_LINE) atomic_uint searching; // idle workers that are
} pool;

enum { POOL_NEW, POOL_STARTING, POOL_READY };

static struct weft_worker workers[WEFT_MAX_WORKERS + MAX_GUESTS];
_Thread_local struct weft_thread weft_rt_thread;

#define PEEK(x) atomic_load_explicit(&(x), memory_order_relaxed)
#define POKE(x, value) atomic_store_explicit(&(x), value, memory_order_relaxed)

static unsigned number(const struct weft_worker *w) { return (unsigned)(w - workers); }
static bool crowded(void) { return pool.size > pool.cpus; }

static unsigned idle_workers(void) { return PEEK(pool.resting) + PEEK(pool.searching); }

static bool displaced(const struct weft_worker *w) {
  unsigned guests = PEEK(pool.guests);
  return guests && number(w) + guests + PEEK(workers[0].borrowed) > pool.size;
}

static bool may_take(const struct weft_worker *w, const struct weft_worker *root, unsigned level) {
  const struct weft_worker *own = PEEK(w->root);
  return own ? own == root && level >= PEEK(w->level) : !displaced(w);
}

// Sleeping and waking

static void *serve(void *worker);

// Reports whether w was resting.
static bool wake(struct weft_worker *w) {
  if (w->rest == AWAKE) return false;
  enum rest was = atomic_exchange(&w->rest, AWAKE);
  if (was == AWAKE) return false;
  pool.resting--;
  if (was != JOINING) pool.searching++;
  if (was != NO_THREAD)
    weft_rt_futex_wake(&w->rest);
  else if (!weft_rt_thread_start(serve, w))
    pool.searching--; // it stays AWAKE, so is not tried again
  return true;
}

// Sees to it that up to `wanted` workers are looking for work that has the given root and level.
static void recruit(const struct weft_worker *root, unsigned level, unsigned wanted) {
  unsigned spare_cpus = pool.cpus > 1 ? pool.cpus - 1 : 1;
  if (wanted > spare_cpus) wanted = spare_cpus;
  for (unsigned i = 0, woken = 0; i < pool.in_use && woken < WAKE_FAN_OUT; i++) {
    if (pool.searching >= wanted) return;
    if (may_take(&workers[i], root, level)) woken += wake(&workers[i]);
  }
}

static struct weft_job *oldest_for(const struct weft_worker *thief, const struct weft_worker *victim) {
  struct weft_job *job = victim->oldest;
  while (job && !may_take(thief, job->root, job->level)) job = job->newer;
  return job;
}

static bool work_exists(const struct weft_worker *self) {
  bool found = false;
  for (struct weft_worker *victim = workers; !found && number(victim) < pool.in_use; victim++) {
    if (!victim->offer) continue;
    weft_lock(&victim->lock);
    found = oldest_for(self, victim);
    weft_unlock(&victim->lock);
  }
  return found;
}

// Others stay asleep while someone is searching, so the last to stop finds a successor if there is
// work for one.
static void pass_on_search(void) {
  for (unsigned i = 0; pool.resting && !pool.searching && i < pool.in_use; i++) {
    if (!workers[i].offer) continue;
    weft_lock(&workers[i].lock);
    struct weft_job deepest = {0};
    if (workers[i].newest) deepest = *workers[i].newest;
    weft_unlock(&workers[i].lock);
    if (deepest.root) recruit(deepest.root, deepest.level, 1);
  }
}

// Sleeps until there may be work, or *pending is 0. An idle worker has no pending, and is told by
// false to end its thread. A sleeper declares itself and then looks for news; a waker publishes its
// news and then looks for sleepers; so one sees the other.
static bool rest(struct weft_worker *self, const atomic_uint *pending) {
  unsigned kind = pending ? JOINING : IDLE;
  pool.resting++;
  if (!pending) pool.searching--;
  self->rest = kind;
  if ((pending && !*pending) || work_exists(self)) wake(self);
  // A retired worker may get a new thread at once, so the old one must not look at it again.
  for (uint64_t since = weft_rt_now_ns(); self->rest == kind;) {
    weft_rt_futex_wait(&self->rest, kind);
    if (!pending && weft_rt_now_ns() - since > RETIRE_NS &&
        atomic_compare_exchange_strong(&self->rest, &(unsigned){IDLE}, NO_THREAD))
      return false;
  }
  return true;
}

// Deques

static unsigned offer_of(const struct weft_worker *w) { return w->oldest ? 1 + w->oldest->heir : 0; }

static void unlink_job(struct weft_worker *owner, struct weft_job *job) {
  *(job->older ? &job->older->newer : &owner->oldest) = job->newer;
  *(job->newer ? &job->newer->older : &owner->newest) = job->older;
  job->queued = false;
}

void weft_rt_push(struct weft_worker *self, struct weft_job *job, unsigned thieves) {
  job->root = PEEK(self->root);
  job->level = PEEK(self->level);
  job->queued = true;
  job->newer = NULL;
  job->pace = weft_rt_pace_offer(job->weight, idle_workers);
  weft_lock(&self->lock);
  job->older = self->newest;
  *(job->older ? &job->older->newer : &self->oldest) = job;
  self->newest = job;
  if (!job->older) self->offer = offer_of(self);
  weft_unlock(&self->lock);
  if (pool.resting) recruit(job->root, job->level, thieves);
}

bool weft_rt_pop(struct weft_worker *self, struct weft_job *job) {
  weft_lock(&self->lock);
  bool queued = job->queued;
  if (queued) unlink_job(self, job);
  POKE(self->offer, offer_of(self));
  weft_unlock(&self->lock);
  weft_rt_pace_withdraw(queued ? job->weight : 0);
  return queued;
}

// Dealing

struct theft {
  struct weft_loot loot;
  struct weft_worker *root;
  unsigned level;
};

static bool claim(struct inbox *inbox, struct weft_loot *loot) {
  if (!PEEK(inbox->full) || !atomic_exchange(&inbox->full, false)) return false;
  *loot = inbox->loot;
  return true;
}

static enum weft_split split_deal(struct weft_job *job, struct weft_loot *loot) {
  return claim(&workers[job->heir].inbox, loot) ? WEFT_TOOK_ALL : WEFT_TOOK_NOTHING;
}

// The job lets others have the loot if the heir is asleep or busy.
void weft_rt_deal(struct weft_worker *self, struct weft_job *job, struct weft_loot loot, const void *soon) {
  struct inbox *inbox = &workers[loot.team.first].inbox;
  inbox->loot = loot;
  POKE(inbox->soon[0], loot.source);
  POKE(inbox->soon[1], soon);
  atomic_store_explicit(&inbox->full, true, memory_order_release);
  *job = (struct weft_job){.split = split_deal, .heir = loot.team.first};
  weft_rt_push(self, job, loot.team.size);
}

void weft_rt_reclaim(struct weft_worker *self, struct weft_job *job) {
  struct weft_loot loot;
  self->dealt = true;
  if (weft_rt_pop(self, job) && split_deal(job, &loot)) loot.run(self, &loot);
}

// For idle workers only. All deals are made in the outermost region of worker 0.
static bool receive(struct weft_worker *self, struct theft *theft) {
  if (!PEEK(self->inbox.full)) return false;
  for (unsigned i = 0; i < 2; i++) {
    uintptr_t soon = (uintptr_t)PEEK(self->inbox.soon[i]);
    __builtin_prefetch((const void *)soon);
    __builtin_prefetch((const void *)(soon + WEFT_CACHE_LINE / 2));
  }
  theft->root = workers;
  theft->level = 1;
  return self->dealt = claim(&self->inbox, &theft->loot);
}

// After a deal the others are probably about to end too. To look at their deques would slow them
// down, and to steal would take data out of the cache in which the next deal will want it.
static bool linger(struct weft_worker *self, const atomic_uint *pending, struct theft *theft) {
  self->dealt = false;
  for (uint64_t until = weft_rt_now_ns() + LINGER_NS; !pending || *pending;) {
    if (!pending && receive(self, theft)) return true;
    if (weft_rt_now_ns() > until) break;
  }
  return false;
}

// Stealing

static bool rob(struct weft_worker *self, struct weft_worker *victim, struct theft *theft) {
  if (!weft_try_lock(&victim->lock)) return false;
  enum weft_split took = WEFT_TOOK_NOTHING;
  struct weft_job *job = oldest_for(self, victim);
  if (job) {
    took = job->split(job, &theft->loot);
    if (took != WEFT_TOOK_SOME) {
      unlink_job(victim, job);
      weft_rt_pace_take(job->pace, job->weight);
    }
    theft->root = job->root;
    theft->level = job->level;
    POKE(victim->offer, offer_of(victim));
  } else if (victim->newest && victim->newest->root == PEEK(self->root)) {
    weft_rt_pace_take(victim->newest->pace, 0); // its next offers may be deep enough
  }
  weft_unlock(&victim->lock);
  return took != WEFT_TOOK_NOTHING;
}

// Tries each other worker once, nearest below first. *declined counts the searches that have left
// a job to its heir.
static bool search(struct weft_worker *self, unsigned *declined, struct theft *theft) {
  unsigned me = number(self), count = pool.in_use;
  bool held_back = false;
  for (unsigned step = 1; step < count; step++) {
    struct weft_worker *victim = &workers[step <= me ? me - step : me + count - step];
    unsigned offer = PEEK(victim->offer);
    if (!offer) continue;
    unsigned heir = offer - 1;
    if (heir && heir != me && *declined < PATIENCE)
      held_back = true;
    else if (rob(self, victim, theft))
      return true;
  }
  *declined += held_back;
  return false;
}

// Searches for a short while, or until *pending is 0.
static bool spin_for_work(struct weft_worker *self, const atomic_uint *pending, struct theft *theft) {
  if (self->dealt && linger(self, pending, theft)) return true;
  uint64_t since = 0;
  for (unsigned searches = 1, declined = 0; !pending || *pending; searches++) {
    if ((!pending && receive(self, theft)) || search(self, &declined, theft)) return true;
    weft_pause();
    if (searches % SEARCHES_PER_CLOCK_READ) continue;
    uint64_t now = weft_rt_now_ns();
    if (!since) since = now;
    if (now - since > (crowded() ? CROWDED_SPIN_NS : SPIN_NS)) break;
    if (!pending && pool.searching > pool.cpus) break;
    if (crowded() || now - since > YIELD_NS) sched_yield();
  }
  return false;
}

static void run_stolen(struct weft_worker *self, const struct theft *theft) {
  weft_count(&weft_rt_stats.steals);
  struct weft_worker *root = PEEK(self->root);
  unsigned level = PEEK(self->level);
  POKE(self->root, theft->root);
  POKE(self->level, theft->level);
  pass_on_search();
  weft_set_eager(true);
  theft->loot.run(self, &theft->loot);
  POKE(self->root, root);
  POKE(self->level, level);
}

static void *serve(void *worker) {
  struct weft_worker *self = worker;
  POKE(weft_rt_thread.worker, self);
  weft_rt_pace_start();
  do {
    for (struct theft theft; spin_for_work(self, NULL, &theft);) {
      pool.searching--;
      run_stolen(self, &theft);
      pool.searching++;
    }
  } while (rest(self, NULL));
  POKE(weft_rt_thread.worker, NULL); // the last thread to end runs the program's exit handlers
  return NULL;
}

void weft_rt_join(struct weft_worker *self, const atomic_uint *pending) {
  while (*pending) {
    struct theft theft;
    if (spin_for_work(self, pending, &theft))
      run_stolen(self, &theft);
    else if (*pending)
      rest(self, pending);
  }
}

void weft_rt_complete(struct weft_worker *joiner, atomic_uint *pending, unsigned amount) {
  if (atomic_fetch_sub(pending, amount) == amount) wake(joiner);
}

// Regions

// A program and its libraries may each hold a copy of the scheduler, and the dynamic linker gives them
// all the first one's entry points. These references bring every entry point into every copy, so
// that it is the same pool for loops and for spawns.
__attribute__((used)) static void (*const entry_points[])(void) = {
    (void (*)(void))weft_rt_parallel_for,
    (void (*)(void))weft_rt_reserve,
};

// A forked child has only the thread that forked, and starts a pool of its own.
static void forget_pool(void) {
  memset(workers, 0, pool.in_use * sizeof *workers);
  memset(&pool, 0, sizeof pool);
}

__attribute__((constructor(101))) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, forget_pool);
}

static bool pool_ready(void) {
  if (pool.state == POOL_READY) return true;
  if (!atomic_compare_exchange_strong(&pool.state, &(unsigned){POOL_NEW}, POOL_STARTING)) return false;
  pool.in_use = pool.size = (unsigned)weft_rt_workers();
  pool.cpus = weft_rt_affinity_cpus();
  pool.resting = pool.size - 1;
  for (unsigned i = 1; i < pool.size; i++) workers[i].rest = NO_THREAD;
  pool.state = POOL_READY;
  return true;
}

static struct weft_worker *borrow_worker(void) {
  for (unsigned i = 0; i < pool.size + MAX_GUESTS - 1; i = i ? i + 1 : pool.size) {
    if (PEEK(workers[i].borrowed) || !weft_try_lock(&workers[i].borrowed)) continue;
    unsigned bound = pool.in_use;
    while (bound <= i && !atomic_compare_exchange_weak(&pool.in_use, &bound, i + 1)) {}
    POKE(workers[i].root, &workers[i]);
    if (i) pool.guests++;
    weft_rt_pace_start();
    return &workers[i];
  }
  return NULL;
}

static void return_worker(struct weft_worker *self) {
  self->dealt = false;
  POKE(weft_rt_thread.worker, NULL);
  weft_unlock(&self->borrowed);
  bool frees_a_cpu = self == workers ? PEEK(pool.guests) : pool.guests--;
  if (frees_a_cpu) pass_on_search();
}

__attribute__((weak, visibility("default"))) int omp_in_parallel(void);

static bool in_openmp_team(void) {
  if (!omp_in_parallel) return false;
  int saved = errno;
  bool inside = omp_in_parallel();
  errno = saved;
  return inside;
}

struct weft_worker *weft_rt_enter(void) {
  struct weft_worker *self = weft_current();
  if (self && !PEEK(weft_rt_thread.may_nest)) return NULL;
  if (!self && (!pool_ready() || pool.size == 1 || in_openmp_team() || !(self = borrow_worker()))) return NULL;
  weft_allow_nesting(false);
  POKE(weft_rt_thread.worker, self);
  POKE(self->level, PEEK(self->level) + 1);
  return self;
}

void weft_rt_leave(struct weft_worker *self) {
  weft_allow_nesting(false);
  unsigned level = PEEK(self->level) - 1;
  POKE(self->level, level);
  if (level) {
    weft_allow_nesting(true);
  } else {
    return_worker(self);
    weft_set_eager(true);
  }
}

// Only one thread of the program works under an outermost region, so each can be number 0.
uint64_t weft_rt_worker_number(void) {
  struct weft_worker *self = weft_current();
  return self && number(self) < pool.size ? number(self) : 0;
}

struct weft_team weft_rt_team(const struct weft_worker *self) {
  bool has_pool_to_itself = self == workers && PEEK(self->level) == 1 && !crowded() && !PEEK(pool.guests);
  return (struct weft_team){number(self), has_pool_to_itself ? pool.size : 1};
}
