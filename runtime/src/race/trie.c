#include "trie.h"

#include <sys/mman.h>

enum { ROOTS = 2 };

static uint32_t *bucket(const struct weft_trie *trie, uint32_t parent, uint64_t key) {
  const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
  return &trie->buckets[(key + parent * golden) * golden >> 32 & (trie->capacity - 1)];
}

static void insert(struct weft_trie *trie, uint32_t id) {
  uint32_t *head = bucket(trie, trie->at[id].parent, trie->at[id].key);
  trie->at[id].next = *head;
  *head = id;
}

static void grow(struct weft_trie *trie) {
  if (trie->buckets)
    munmap(trie->buckets, trie->capacity * sizeof *trie->buckets);
  else
    trie->count = ROOTS;
  WEFT_MAKE_ROOM(*trie, trie->count);
  trie->buckets = weft_rt_race_map(trie->capacity * sizeof *trie->buckets);
  for (uint32_t id = ROOTS; id < trie->count; id++) insert(trie, id);
}

uint32_t weft_rt_race_child(struct weft_trie *trie, uint32_t parent, uint64_t key) {
  if (trie->count == trie->capacity) grow(trie);
  for (uint32_t id = *bucket(trie, parent, key); id; id = trie->at[id].next)
    if (trie->at[id].key == key && trie->at[id].parent == parent) return id;
  trie->at[trie->count] = (struct weft_node){.key = key, .parent = parent};
  insert(trie, trie->count);
  return trie->count++;
}
