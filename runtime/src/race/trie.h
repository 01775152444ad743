// A trie gives each sequence of keys a small number. Call stacks and sets of locks are such sequences.
#ifndef WEFT_RACE_TRIE_H
#define WEFT_RACE_TRIE_H

#include "support.h"

struct weft_node {
  uint64_t key;
  uint32_t parent, next;
  uint32_t value, flags; // the client's, and 0 in a new node
};

// Nodes 0 and 1 are roots. A trie is zero at first, and its nodes move as it grows.
struct weft_trie {
  struct weft_node *at;
  size_t capacity;
  uint32_t *buckets; // as many as there is room for nodes
  uint32_t count;
};

// Returns the child of a node for a key, which it adds if need be.
uint32_t weft_rt_race_child(struct weft_trie *trie, uint32_t parent, uint64_t key);

#endif
