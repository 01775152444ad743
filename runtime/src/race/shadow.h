// Shadow memory. Each aligned word of four bytes has a cell with one write and one read. That is enough: an access
// that is parallel to the running strand stays in its cell, as whatever is parallel to a later one is to it too.
#ifndef WEFT_RACE_SHADOW_H
#define WEFT_RACE_SHADOW_H

#include "order.h"

struct weft_cell {
  weft_stamp write, read;
};

// These take the place of the write. The bytes of a split word have cells of their own. A listed cell, which is for
// atomics and locks, has a list of accesses, and `read` is its first entry.
#define WEFT_SPLIT UINT64_MAX
#define WEFT_LISTED (UINT64_MAX - 1)
static inline bool weft_is_plain(struct weft_cell cell) { return cell.write < WEFT_LISTED; }

struct weft_entry {
  weft_stamp stamp;
  uint32_t locks, kind, next; // 0 ends a list
};

extern struct weft_entries {
  struct weft_entry *at;
  size_t capacity;
  uint32_t count, unused;
} weft_rt_race_entries;

// Adding may move the entries. Removing returns the next one.
uint32_t weft_rt_race_add_entry(struct weft_entry entry);
uint32_t weft_rt_race_remove_entry(uint32_t id);

// A directory leads from the high bits of an address to the cells of a chunk, which are mapped on first use.
enum { WEFT_WORD = 4, WEFT_CHUNK = 1 << 24, WEFT_CHUNKS = sizeof(void *) == 8 ? 1 << 24 : 1 << 8 };
extern struct weft_cell **weft_rt_race_directory;

// This must precede any other use.
void weft_rt_race_open_shadow(void);

// Returns null if the chunk has no cells yet.
static inline struct weft_cell *weft_mapped_word(uintptr_t address) {
  struct weft_cell *chunk = weft_rt_race_directory[address / WEFT_CHUNK % WEFT_CHUNKS];
  return chunk ? chunk + address % WEFT_CHUNK / WEFT_WORD : NULL;
}

struct weft_cell *weft_rt_race_word(uintptr_t address);

// Splits the word at an address, unless it is split, and returns the cells of its bytes.
struct weft_cell *weft_rt_race_split(uintptr_t address);

// Returns the size of the first part of a range, which is either less than a word, or whole words in one chunk.
static inline uint64_t weft_first_part(uintptr_t address, uint64_t size) {
  bool whole = address % WEFT_WORD == 0 && size >= WEFT_WORD;
  uint64_t room = whole ? WEFT_CHUNK - address % WEFT_CHUNK : WEFT_WORD - address % WEFT_WORD;
  if (whole) size -= size % WEFT_WORD;
  return size < room ? size : room;
}

// Erases the history of some bytes.
void weft_rt_race_forget(uintptr_t address, uint64_t size);

#endif
