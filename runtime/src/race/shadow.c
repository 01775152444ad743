#include "shadow.h"
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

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

static void clear_words(struct weft_cell *words, uintptr_t address, uint64_t count) {
  for (uint64_t i = 0; i < count; i++) {
    if (!(words[i].write | words[i].read)) continue; // its page may never have been written
    if (words[i].write == WEFT_SPLIT) clear_bytes(address + i * WEFT_WORD, WEFT_WORD);
    clear(&words[i]);
  }
}

// The kernel clears many cells faster, and gets their memory back. Their lists are lost.
static void clear_many_words(struct weft_cell *words, uintptr_t address, uint64_t count) {
  uint64_t page = (uint64_t)getpagesize() / sizeof *words, head = -((uintptr_t)words / sizeof *words) % page;
  uint64_t body = (count - head) / page * page;
  if (madvise(words + head, body * sizeof *words, MADV_DONTNEED) != 0) body = 0;
  clear_words(words, address, head);
  clear_words(words + head + body, address + (head + body) * WEFT_WORD, count - head - body);
}

void weft_rt_race_forget(uintptr_t address, uint64_t size) {
  enum { MANY_BYTES = 1 << 20 };
  for (uint64_t part; size > 0; address += part, size -= part) {
    struct weft_cell *word = weft_mapped_word(address);
    part = weft_first_part(address, size);
    if (!word) continue;
    if (part >= MANY_BYTES)
      clear_many_words(word, address, part / WEFT_WORD);
    else if (part >= WEFT_WORD)
      clear_words(word, address, part / WEFT_WORD);
    else if (word->write | word->read)
      clear_bytes(address, part);
  }
}
