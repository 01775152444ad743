// Work stealing. Each worker has a deque of jobs: it adds and removes the newest, and thieves split
// the oldest. Owners work on a job without the deque's lock, which only keeps the job alive while a
// thief looks at it. Nobody is ever obliged to steal, so a missed wake-up or a thread that could not
// be started costs time and nothing else.
//
// A thread of the program borrows a worker for its outermost region: number 0 if that is free, else
// one beyond the pool's, which are 1 to size-1. A pool worker's thread ends when it has slept for long
// and no region is open, so the pool never keeps a process alive.
//
// A steal moves a dozen cache lines between cores, one after the other. So work that is meant for a
// certain worker is also put in its inbox, from which an idle worker gets it with a third as many.
//
// A worker that waits at a join steals only under the same outermost region, and no less deeply
// nested than itself. So its stack stays near the serial program's, and no thread of the program
// runs another's work.
//
// The program's own threads come first: each one that is in a region beside another keeps one of the
// pool's workers idle.
//
// So do other programs. A worker that shares its CPU would spin at their expense, and would keep a short
// loop waiting whenever it lost the CPU with a chunk in hand. So it backs off, as contention.c decides. It
// naps meanwhile, and helps only in a region that has outlasted a nap.
//
// In a program that uses libomp, a region may have that library's threads on loan in place of the pool's.
// They wait for its end as at a join.
//
// A thread in a region may be stopped at any instruction, as abandon.c describes. So it changes the
// pool's counters only in critical sections, all of which lie on paths that are slow anyway.
#include "../abi.h"
#include "contention.h"
#include "pace.h"
#include "../system/profile.h"
#include "../system/stats.h"
#include "../system/system.h"
#include "worker.h"

enum {
  PATIENCE = 32, // searches for which a job is left to its heir
  SEARCHES_PER_CLOCK_READ = 32,
  POLLS_PER_CLOCK_READ = 256,
  LINGER_NS = 4 * 1000, // by which workers that were dealt equal shares may end apart
  YIELD_NS = 10 * 1000, // after this, the thread with the work may be waiting for this CPU
  SPIN_NS = 250 * 1000, // several times the cost of a sleep and a wake-up
  CROWDED_SPIN_NS = 30 * 1000,
  LOAN_SPIN_NS = 4 * 1000 * 1000, // libomp's threads would spin at its barrier
  NAP_NS = 4 * 1000 * 1000, // about a time slice
  RETIRE_NS = 900 * 1000 * 1000,
  WAKE_FAN_OUT = 2, // those woken wake others in turn
};

struct weft_pool weft_rt_pool;
struct weft_worker weft_rt_worker[WEFT_MAX_WORKERS + WEFT_MAX_GUESTS];
_Thread_local struct weft_thread weft_rt_thread;

#define pool weft_rt_pool
#define workers weft_rt_worker

static unsigned number(const struct weft_worker *w) { return (unsigned)(w - workers); }
static bool crowded(void) { return pool.size > pool.cpus; }

static bool on_loan(const struct weft_worker *w) { return number(w) >= weft_first_on_loan(); }

// The workers that w may rob, itself among them.
static struct weft_team peers(const struct weft_worker *w) {
  return on_loan(w) ? (struct weft_team){weft_first_on_loan(), pool.loan.size} : (struct weft_team){0, pool.in_use};
}

static unsigned idle_workers(void) {
  return on_loan(weft_current()) ? pool.loan.size - 1 - PEEK(pool.loan.working) : PEEK(pool.resting) + PEEK(pool.searching);
}

static bool displaced(const struct weft_worker *w) {
  unsigned guests = PEEK(pool.guests);
  return guests && number(w) + guests + (PEEK(workers[0].borrower) != NULL) > pool.size;
}

static bool may_take(const struct weft_worker *w, const struct weft_worker *root, unsigned level) {
  const struct weft_worker *own = PEEK(w->root);
  return own ? own == root && level >= PEEK(w->level) : !displaced(w) && !w->dismissed && number(w) < PEEK(root->limit);
}

// Sleeping and waking

static bool is_resting(unsigned rest) { return rest == WEFT_IDLE || rest == WEFT_JOINING; }

bool weft_rt_wake(struct weft_worker *w) {
  unsigned was = w->rest;
  if (!is_resting(was)) return false;
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  while (is_resting(was) && !atomic_compare_exchange_weak(&w->rest, &was, WEFT_AWAKE)) {}
  if (is_resting(was)) {
    pool.resting--;
    if (was == WEFT_IDLE) pool.searching++;
    weft_rt_futex_wake(&w->rest);
  }
  weft_rt_end_critical(&section);
  return is_resting(was);
}

static bool wake_for(struct weft_worker *w, const struct weft_worker *root, unsigned level) {
  return is_resting(w->rest) && may_take(w, root, level) && weft_rt_wake(w);
}

// Where only some workers may help, the count of searchers says nothing, and nobody passes the search on.
static void recruit_among(struct weft_team team, struct weft_worker *root, unsigned level, unsigned wanted) {
  unsigned woken = wake_for(root, root, level);
  for (unsigned i = 1; i < team.size && woken < wanted; i++) woken += wake_for(&workers[team.first + i], root, level);
}

// Sees to it that up to `wanted` workers are looking for work that has the given root and level.
static void recruit(struct weft_worker *root, unsigned level, unsigned wanted) {
  if (on_loan(root) || PEEK(root->limit) < pool.size) {
    recruit_among(on_loan(root) ? peers(root) : (struct weft_team){0, PEEK(root->limit)}, root, level, wanted);
    return;
  }
  unsigned spare_cpus = pool.cpus > 1 ? pool.cpus - 1 : 1;
  if (wanted > spare_cpus) wanted = spare_cpus;
  for (unsigned i = 0, woken = 0; i < pool.in_use && woken < WAKE_FAN_OUT; i++) {
    if (pool.searching >= wanted) return;
    woken += wake_for(&workers[i], root, level);
  }
}

static struct weft_job *oldest_for(const struct weft_worker *thief, const struct weft_worker *victim) {
  struct weft_job *job = victim->oldest;
  while (job && !may_take(thief, job->root, job->level)) job = job->newer;
  return job;
}

static bool work_exists(struct weft_worker *self) {
  bool found = false;
  struct weft_team team = peers(self);
  for (struct weft_worker *victim = &workers[team.first]; !found && number(victim) < team.first + team.size; victim++) {
    if (!victim->offer) continue;
    weft_lock_deque(victim, self);
    found = oldest_for(self, victim);
    weft_unlock_deque(victim);
  }
  return found;
}

// Others stay asleep while someone is searching, so the last to stop finds a successor if there is
// work for one.
static void pass_on_search(struct weft_worker *self) {
  for (unsigned i = 0; pool.resting && !pool.searching && i < pool.in_use; i++) {
    if (!workers[i].offer) continue;
    weft_lock_deque(&workers[i], self);
    struct weft_job deepest = {0};
    if (workers[i].newest) deepest = *workers[i].newest;
    weft_unlock_deque(&workers[i]);
    if (deepest.root) recruit(deepest.root, deepest.level, 1);
  }
}

// Sleeps until there may be work, or *pending is 0. An idle worker has no pending, and is told by
// false to end its thread. A sleeper declares itself and then looks for news; a waker publishes its
// news and then looks for sleepers; so one sees the other.
static bool rest(struct weft_worker *self, const atomic_uint *pending) {
  unsigned kind = pending ? WEFT_JOINING : WEFT_IDLE;
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  pool.resting++;
  if (!pending) pool.searching--;
  self->rest = kind;
  weft_rt_end_critical(&section);
  if ((pending && !*pending) || work_exists(self)) weft_rt_wake(self);
  for (uint64_t since = weft_rt_now_ns(); self->rest == kind; weft_rt_futex_wait(&self->rest, kind)) {
    bool unwanted = !pending && (self->dismissed || (weft_rt_now_ns() - since > RETIRE_NS && !weft_has_callers()));
    if (unwanted && atomic_compare_exchange_strong(&self->rest, &(unsigned){WEFT_IDLE}, WEFT_NO_THREAD)) {
      pool.resting--;
      pool.living--;
      return false;
    }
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
  weft_lock_deque(self, self);
  job->older = self->newest;
  *(job->older ? &job->older->newer : &self->oldest) = job;
  self->newest = job;
  if (!job->older) self->offer = offer_of(self);
  weft_unlock_deque(self);
  if (pool.resting) recruit(job->root, job->level, thieves);
}

bool weft_rt_pop(struct weft_worker *self, struct weft_job *job) {
  weft_lock_deque(self, self);
  bool queued = job->queued;
  if (queued) unlink_job(self, job);
  POKE(self->offer, offer_of(self));
  weft_unlock_deque(self);
  weft_rt_pace_withdraw(queued ? job->weight : 0);
  return queued;
}

// Dealing

struct theft {
  struct weft_loot loot;
  unsigned level;
};

static bool claim(struct weft_inbox *inbox, struct weft_loot *loot) {
  unsigned dealt = inbox->dealt;
  if (PEEK(inbox->claimed) == dealt || !atomic_compare_exchange_strong(&inbox->claimed, &(unsigned){dealt - 1}, dealt)) return false;
  *loot = inbox->loot;
  return true;
}

static enum weft_split split_deal(struct weft_job *job, struct weft_loot *loot) {
  return claim(&workers[job->heir].inbox, loot) ? WEFT_TOOK_ALL : WEFT_TOOK_NOTHING;
}

// The job lets others have the loot if the heir is asleep or busy. But to push it takes a lock, which
// waits until the inbox has been written.
void weft_rt_deal(struct weft_worker *self, struct weft_job *job, struct weft_loot loot, const void *soon, bool brief) {
  struct weft_inbox *inbox = &workers[loot.team.first].inbox;
  inbox->loot = loot;
  POKE(inbox->soon[0], loot.source);
  POKE(inbox->soon[1], soon);
  atomic_store_explicit(&inbox->dealt, PEEK(inbox->dealt) + 1, memory_order_release);
  *job = (struct weft_job){.split = split_deal, .heir = loot.team.first};
  job->pushed = !brief || PEEK(workers[job->heir].rest) != WEFT_AWAKE;
  if (job->pushed) weft_rt_push(self, job, loot.team.size);
}

void weft_rt_reclaim(struct weft_worker *self, struct weft_job *job, bool taken) {
  struct weft_loot loot;
  self->dealt = true;
  if ((!job->pushed || weft_rt_pop(self, job)) && !taken && split_deal(job, &loot)) loot.run(self, &loot);
}

static bool is_idle(const atomic_uint *pending) { return !pending || pending == &pool.loan.open; }

// For idle workers only, which get their root here or in rob, before the work leaves its place. All deals
// are made in the outermost region of worker 0, or in one on loan, whose workers have their root already.
static bool receive(struct weft_worker *self, struct theft *theft) {
  if (self->inbox.dealt == PEEK(self->inbox.claimed) || self->dismissed) return false;
  for (unsigned i = 0; i < 2; i++) {
    uintptr_t soon = (uintptr_t)PEEK(self->inbox.soon[i]);
    __builtin_prefetch((const void *)soon);
    __builtin_prefetch((const void *)(soon + WEFT_CACHE_LINE / 2));
  }
  theft->level = 1;
  if (on_loan(self)) return self->dealt = claim(&self->inbox, &theft->loot);
  self->root = workers;
  self->dealt = claim(&self->inbox, &theft->loot);
  if (!self->dealt) self->root = NULL;
  return self->dealt;
}

// After a deal the others are probably about to end too. To look at their deques would slow them
// down, and to steal would take data out of the cache in which the next deal will want it.
static bool linger(struct weft_worker *self, const atomic_uint *pending, struct theft *theft) {
  self->dealt = false;
  weft_prefetch_to_write(&self->inbox.claimed); // the dealer may have looked
  uint64_t until = 0;
  for (unsigned polls = 1; !pending || *pending; polls++) {
    if (is_idle(pending) && receive(self, theft)) return true;
    if (polls % POLLS_PER_CLOCK_READ) continue;
    uint64_t now = weft_rt_now_ns();
    if (!until) until = now + LINGER_NS;
    if (now > until) break;
  }
  return false;
}

// Stealing

static bool rob(struct weft_worker *self, struct weft_worker *victim, struct theft *theft) {
  if (!weft_try_lock_deque(victim, self)) return false;
  enum weft_split took = WEFT_TOOK_NOTHING;
  struct weft_job *job = oldest_for(self, victim);
  if (job) {
    took = job->split(job, &theft->loot);
    if (took != WEFT_TOOK_SOME) {
      unlink_job(victim, job);
      weft_rt_pace_take(job->pace, job->weight);
    }
    if (took != WEFT_TOOK_NOTHING && !PEEK(self->root)) self->root = job->root;
    theft->level = job->level;
    POKE(victim->offer, offer_of(victim));
  } else if (victim->newest && victim->newest->root == PEEK(self->root)) {
    weft_rt_pace_take(victim->newest->pace, 0); // its next offers may be deep enough
  }
  weft_unlock_deque(victim);
  return took != WEFT_TOOK_NOTHING;
}

// Tries each other worker once, nearest below first. *declined counts the searches that have left
// a job to its heir.
static bool search(struct weft_worker *self, unsigned *declined, struct theft *theft) {
  struct weft_team team = peers(self);
  unsigned me = number(self), count = team.size;
  bool held_back = false;
  for (unsigned step = 1; step < count; step++) {
    struct weft_worker *victim = &workers[step <= me - team.first ? me - step : me + count - step];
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

static uint64_t spin_ns(const struct weft_worker *self) {
  return crowded() || self->contended ? CROWDED_SPIN_NS : on_loan(self) ? LOAN_SPIN_NS : SPIN_NS;
}

// Searches for a short while, or until *pending is 0.
static bool spin_for_work(struct weft_worker *self, const atomic_uint *pending, struct theft *theft) {
  if (self->dealt && linger(self, pending, theft)) return true;
  uint64_t since = 0;
  for (unsigned searches = 1, declined = 0; !pending || *pending; searches++) {
    if ((is_idle(pending) && receive(self, theft)) || search(self, &declined, theft)) return true;
    weft_pause();
    if (searches % SEARCHES_PER_CLOCK_READ) continue;
    uint64_t now = weft_rt_now_ns();
    if (!since) {
      since = now;
      pool.hunger++;
    }
    if (now - since > spin_ns(self) || (!pending && self->dismissed)) break;
    // A job that it has left to its heir would keep it from sleeping, so it stays to take that.
    if (!pending && pool.searching > pool.cpus && searches > PATIENCE) break;
    if (crowded() || now - since > YIELD_NS) sched_yield();
  }
  return false;
}

static void run_stolen(struct weft_worker *self, const struct theft *theft) {
  weft_count(&weft_rt_stats.steals);
  unsigned level = PEEK(self->level);
  POKE(self->level, theft->level);
  if (!on_loan(self)) pass_on_search(self);
  weft_set_eager(true);
  theft->loot.run(self, &theft->loot);
  POKE(self->level, level);
}

static void set_engaged(struct weft_worker *self, bool engaged) {
  atomic_signal_fence(memory_order_seq_cst);
  POKE(self->engaged, engaged);
  atomic_signal_fence(memory_order_seq_cst);
}

struct napper {
  struct weft_contention contention;
  unsigned regions; // the pool's count, as its last nap began
};

// Naps for as long as the worker backs off and new regions begin, and reports whether it did. It still
// counts as searching, so that no other is woken in its place. A crowded pool shares CPUs by request.
static bool nap(struct weft_worker *self, struct napper *n) {
  for (bool napped = false;; napped = true) {
    uint64_t ns = crowded() ? 0 : weft_rt_contention_back_off(&n->contention);
    self->contended = ns > 0;
    if (!ns || self->dismissed || PEEK(pool.regions) == n->regions) return napped;
    n->regions = PEEK(pool.regions);
    bool lasting = n->contention.length > NAP_NS;
    pool.absent += lasting;
    weft_rt_futex_wait_for(&self->rest, WEFT_AWAKE, ns < NAP_NS ? (long)ns : NAP_NS);
    pool.absent -= lasting;
    weft_rt_contention_resume(&n->contention);
  }
}

// Finds work for an idle worker, or reports that it should sleep.
static bool find_work(struct weft_worker *self, struct napper *n, struct theft *theft) {
  nap(self, n);
  while (!spin_for_work(self, NULL, theft))
    if (!nap(self, n)) return false;
  return true;
}

void weft_rt_serve(struct weft_worker *self) {
  POKE(weft_rt_thread.worker, self);
  weft_rt_pace_start();
  struct napper napper = {0};
  do {
    weft_rt_contention_resume(&napper.contention);
    for (struct theft theft; find_work(self, &napper, &theft);) {
      pool.searching--;
      if (!PEEK(self->root)->abandoned) {
        set_engaged(self, true);
        run_stolen(self, &theft);
        set_engaged(self, false);
      }
      atomic_store_explicit(&self->root, NULL, memory_order_release);
      pool.searching++;
    }
  } while (rest(self, NULL));
}

void weft_rt_join(struct weft_worker *self, const atomic_uint *pending) {
  while (*pending) {
    struct theft theft;
    if (spin_for_work(self, pending, &theft)) {
      if (is_idle(pending)) pool.loan.working++;
      run_stolen(self, &theft);
      if (is_idle(pending)) pool.loan.working--;
    } else if (*pending) {
      rest(self, pending);
    }
  }
}

void weft_rt_complete(struct weft_worker *joiner, atomic_uint *pending, unsigned amount) {
  if (atomic_fetch_sub(pending, amount) == amount) weft_rt_wake(joiner);
}

// Regions

// A program and its libraries may each hold a copy of the scheduler, and the dynamic linker gives them
// all the first one's entry points. These references bring every entry point into every copy, so
// that it is the same pool for loops and for spawns. Nothing calls through them.
__attribute__((used)) static void (*const entry_points[])(void) = {
    (void (*)(void))weft_rt_parallel_for,
    (void (*)(void))weft_rt_reserve,
    (void (*)(void))weft_rt_limit_workers,
};

static bool try_to_borrow(struct weft_worker *w) {
  return !PEEK(w->borrower) && atomic_compare_exchange_strong(&w->borrower, &(const struct weft_thread *){0}, &weft_rt_thread);
}

static struct weft_worker *borrow_guest(void) {
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  unsigned i = pool.size, end = pool.size + WEFT_MAX_GUESTS - 1;
  while (i < end && !try_to_borrow(&workers[i])) i++;
  if (i < end) {
    unsigned bound = pool.in_use;
    while (bound <= i && !atomic_compare_exchange_weak(&pool.in_use, &bound, i + 1)) {}
    pool.guests++;
  }
  weft_rt_end_critical(&section);
  return i < end ? &workers[i] : NULL;
}

static void become_root(struct weft_worker *self) {
  POKE(self->root, self);
  weft_rt_pace_start();
  weft_profile_fork();
}

static struct weft_worker *borrow_worker(void) {
  struct weft_worker *self = try_to_borrow(workers) ? workers : borrow_guest();
  if (!self) return NULL;
  unsigned limit = weft_limited(pool.size);
  if (PEEK(self->limit) != limit) POKE(self->limit, limit); // thieves keep this line in their caches
  POKE(pool.regions, PEEK(pool.regions) + 1);
  become_root(self);
  return self;
}

static struct weft_worker *descend(struct weft_worker *self) {
  weft_allow_nesting(false);
  POKE(weft_rt_thread.worker, self);
  POKE(self->level, PEEK(self->level) + 1);
  return self;
}

struct weft_worker *weft_rt_open_loan(unsigned size, void (*end)(void)) {
  struct weft_worker *self = &workers[weft_first_on_loan()];
  if (!try_to_borrow(self)) return NULL;
  pool.loan.size = size;
  pool.loan.end = end;
  POKE(pool.loan.open, 1);
  become_root(self);
  return descend(self);
}

void weft_rt_serve_on_loan(struct weft_worker *root, unsigned rank) {
  struct weft_worker *self = root + rank;
  POKE(self->root, root);
  POKE(weft_rt_thread.worker, self);
  weft_rt_pace_start();
  self->dealt = false;
  weft_rt_join(self, &pool.loan.open);
  POKE(weft_rt_thread.worker, NULL);
  weft_set_eager(true);
}

static void close_loan(struct weft_worker *root) {
  pool.loan.open = 0;
  for (unsigned rank = 1; rank < pool.loan.size; rank++) weft_rt_wake(root + rank);
  pool.loan.end();
}

static void give_up(struct weft_worker *self) { atomic_store_explicit(&self->borrower, NULL, memory_order_release); }

// Beside another caller, this frees a CPU for one of the pool's workers.
void weft_rt_return_worker(struct weft_worker *self) {
  weft_profile_join();
  self->dealt = false;
  POKE(weft_rt_thread.worker, NULL);
  if (on_loan(self)) close_loan(self);
  if (on_loan(self) || !PEEK(pool.guests)) {
    give_up(self);
    return;
  }
  static struct weft_worker nobody; // to hold locks, as self may be borrowed again at once
  struct weft_critical section;
  weft_rt_begin_critical(&section);
  give_up(self);
  if (self != workers) pool.guests--;
  pass_on_search(&nobody);
  weft_rt_end_critical(&section);
}

struct weft_worker *weft_rt_enter(void) {
  struct weft_worker *self = weft_current();
  if (self ? !PEEK(weft_rt_thread.may_nest) : !(self = borrow_worker())) return NULL;
  return descend(self);
}

void weft_rt_leave(struct weft_worker *self) {
  weft_allow_nesting(false);
  unsigned level = PEEK(self->level) - 1;
  POKE(self->level, level);
  if (level) {
    weft_allow_nesting(true);
  } else {
    weft_rt_return_worker(self);
    weft_set_eager(true);
  }
}

unsigned weft_rt_hunger(void) { return PEEK(pool.hunger); }

bool weft_rt_machine_is_busy(void) { return PEEK(pool.absent) == PEEK(pool.living) && !on_loan(weft_current()); }

struct weft_team weft_rt_team(const struct weft_worker *self) {
  if (on_loan(self) && PEEK(self->root) == self && PEEK(self->level) == 1) return peers(self);
  bool has_pool_to_itself = self == workers && PEEK(self->level) == 1 && !crowded() && !PEEK(pool.guests) &&
                            !weft_rt_machine_is_busy();
  return (struct weft_team){number(self), has_pool_to_itself ? PEEK(self->limit) : 1};
}
