#include "shadow.h"
#include "support.h"

#include <sys/mman.h>

struct weft_entries weft_rt_race_entries;
struct weft_cell **weft_rt_race_directory;
static struct weft_cell **byte_directory;

void weft_rt_race_open_shadow(void) {
  if (weft_rt_race_directory) return;
  weft_rt_race_directory = weft_rt_race_map(WEFT_CHUNKS * sizeof(struct weft_cell *));
  byte_directory = weft_rt_race_map(WEFT_CHUNKS * sizeof(struct weft_cell *));
}

static struct weft_cell *cell_in(struct weft_cell **directory, uintptr_t address, size_t bytes_per_cell) {
  struct weft_cell **chunk = &directory[address / WEFT_CHUNK % WEFT_CHUNKS];
  if (!*chunk) *chunk = weft_rt_race_map(WEFT_CHUNK / bytes_per_cell * sizeof **chunk);
  return *chunk + address % WEFT_CHUNK / bytes_per_cell;
}

struct weft_cell *weft_rt_race_word(uintptr_t address) { return cell_in(weft_rt_race_directory, address, WEFT_WORD); }

uint32_t weft_rt_race_add_entry(struct weft_entry entry) {
  struct weft_entries *entries = &weft_rt_race_entries;
  uint32_t id = entries->unused;
  if (id) {
    entries->unused = entries->at[id].next;
  } else {
    id = ++entries->count;
    WEFT_MAKE_ROOM(*entries, id);
  }
  entries->at[id] = entry;
  return id;
}

uint32_t weft_rt_race_remove_entry(uint32_t id) {
  struct weft_entries *entries = &weft_rt_race_entries;
  uint32_t next = entries->at[id].next;
  entries->at[id].next = entries->unused;
  entries->unused = id;
  return next;
}

static uint32_t copy_list(uint32_t first) {
  if (!first) return 0;
  struct weft_entry entry = weft_rt_race_entries.at[first];
  entry.next = copy_list(entry.next);
  return weft_rt_race_add_entry(entry);
}

struct weft_cell *weft_rt_race_split(uintptr_t address) {
  struct weft_cell *word = weft_rt_race_word(address), *bytes = cell_in(byte_directory, address - address % WEFT_WORD, 1);
  if (word->write == WEFT_SPLIT) return bytes;
  for (int i = 0; i < WEFT_WORD; i++) {
    bytes[i] = *word;
    if (i > 0 && word->write == WEFT_LISTED) bytes[i].read = copy_list((uint32_t)word->read);
  }
  *word = (struct weft_cell){.write = WEFT_SPLIT};
  return bytes;
}

static void clear(struct weft_cell *cell) {
  if (cell->write == WEFT_LISTED)
    for (uint32_t id = (uint32_t)cell->read; id;) id = weft_rt_race_remove_entry(id);
  *cell = (struct weft_cell){0};
}

static void clear_bytes(uintptr_t address, uint64_t size) {
  struct weft_cell *bytes = weft_rt_race_split(address) + address % WEFT_WORD;
  for (uint64_t i = 0; i < size; i++) clear(&bytes[i]);
}

// The kernel clears whole pages of cells faster, and gets their memory back. Their lists are lost.
static bool drop_pages(struct weft_cell *cells, uint64_t count) {
  return (uintptr_t)cells % (1 << 16) == 0 && madvise(cells, count * sizeof *cells, MADV_DONTNEED) == 0;
}

static void forget_in_chunk(struct weft_cell *word, uintptr_t address, uint64_t size) {
  enum { MANY_BYTES = 1 << 20, PAGE_BYTES = (1 << 16) / sizeof *word * WEFT_WORD };
  for (uint64_t part; size > 0; address += part, size -= part, word += (part + WEFT_WORD - 1) / WEFT_WORD) {
    if (size >= MANY_BYTES && address % WEFT_WORD == 0 && drop_pages(word, (part = size - size % PAGE_BYTES) / WEFT_WORD)) continue;
    part = WEFT_WORD - address % WEFT_WORD;
    if (part > size) part = size;
    if (!(word->write | word->read)) continue;
    if (part < WEFT_WORD || word->write == WEFT_SPLIT) clear_bytes(address, part);
    if (part == WEFT_WORD) clear(word);
  }
}

void weft_rt_race_forget(uintptr_t address, uint64_t size) {
  for (uint64_t part; size > 0; address += part, size -= part) {
    struct weft_cell *word = weft_mapped_word(address);
    part = weft_within_chunk(address, size);
    if (word) forget_in_chunk(word, address, part);
  }
}
