// A set of locks is a path in a trie, in the order in which they were taken.
//
// A program's own spin locks look like its flags that are claimed once and for all. So each claim counts as a lock
// until one from the same point turns out never to be released.
#include "locks.h"
#include "trie.h"

enum { SHARED = 1 }; // the lowest bit of a key
static struct weft_trie sets;

enum { MOST_CLAIMS = 4, NEVER_RELEASED = 1 };
static struct claim {
  const void *word;
  weft_stamp task;
  uint32_t habit;
} claims[MOST_CLAIMS];
static unsigned claim_count;
static struct weft_trie habits; // by point

static uint64_t key_of(const void *lock) { return 2 * (uint64_t)(uintptr_t)lock; }

// Returns the node of a set for a lock, or 0.
static uint32_t find(uint32_t set, uint64_t key) {
  while (set && (sets.at[set].key | SHARED) != (key | SHARED)) set = sets.at[set].parent;
  return set;
}

static uint32_t without(uint32_t set, uint32_t node) {
  if (set == node) return sets.at[set].parent;
  uint64_t key = sets.at[set].key;
  return weft_rt_race_child(&sets, without(sets.at[set].parent, node), key);
}

static void hold(uint32_t set) {
  weft_rt_race_order.locks = set;
  weft_set_mode();
}

bool weft_rt_race_excludes(uint32_t left, uint32_t right, uint32_t at_spawn) {
  for (; left; left = sets.at[left].parent) {
    uint64_t key = sets.at[left].key;
    uint32_t other = find(right, key);
    if (other && !(key & sets.at[other].key & SHARED) && !find(at_spawn, key)) return true;
  }
  return false;
}

bool weft_rt_race_has_all(uint32_t whole, uint32_t part) {
  for (; part && part != whole; part = sets.at[part].parent) {
    uint32_t other = find(whole, sets.at[part].key);
    if (!other || sets.at[other].key > sets.at[part].key) return false;
  }
  return true;
}

// A lock that is held before the outermost spawn is held for all tasks alike, and so is of no account.
void weft_rt_race_acquired(const void *lock, uint64_t shared) {
  if (weft_rt_race_strand.owner) hold(weft_rt_race_child(&sets, weft_rt_race_order.locks, key_of(lock) + (shared ? SHARED : 0)));
}

void weft_rt_race_releasing(const void *lock) {
  if (!weft_rt_race_strand.owner) return;
  uint32_t node = find(weft_rt_race_order.locks, key_of(lock));
  if (node) hold(without(weft_rt_race_order.locks, node));
}

// Gives up the claims of the tasks from `first` on.
static void abandon_claims(weft_stamp first) {
  while (claim_count > 0 && claims[claim_count - 1].task >= first) {
    struct claim claim = claims[--claim_count];
    habits.at[claim.habit].flags |= NEVER_RELEASED;
    weft_rt_race_releasing(claim.word);
  }
}

void weft_rt_race_claimed(weft_context context, struct weft_race_site *site, const void *word) {
  if (weft_rt_race_strand.mode == WEFT_IGNORE || context == WEFT_RACE_UNCHECKED) return;
  if (claim_count == MOST_CLAIMS) abandon_claims(0);
  uint32_t habit = weft_rt_race_child(&habits, 0, weft_point(context, site));
  if (habits.at[habit].flags & NEVER_RELEASED) return;
  claims[claim_count++] = (struct claim){word, weft_rt_race_order.now, habit};
  weft_rt_race_acquired(word, false);
}

void weft_rt_race_atomic_write(const void *word) {
  unsigned kept = 0;
  for (unsigned i = 0; i < claim_count; i++)
    if (claims[i].word == word)
      weft_rt_race_releasing(word);
    else
      claims[kept++] = claims[i];
  claim_count = kept;
}

void weft_rt_race_restore_locks(uint32_t locks) {
  if (weft_rt_race_order.locks || locks) {
    abandon_claims(weft_rt_race_order.now);
    hold(locks);
  }
}
