// An operator new that prints each size, has a limit, and notices a write past a block or a wrong size in delete.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

enum { MARGIN = 64, LIMIT = 2 << 20 };

void *operator new(size_t size) {
  printf("new %zu\n", size);
  if (size > LIMIT) throw std::bad_alloc();
  auto *block = (char *)memset(aligned_alloc(MARGIN, (size / MARGIN + 3) * MARGIN), 0x5a, size + 2 * MARGIN);
  memcpy(block, &size, sizeof size);
  return block + MARGIN;
}

static size_t size_of(void *p) { return *(size_t *)((char *)p - MARGIN); }

void operator delete(void *p) noexcept {
  if (!p) return;
  printf("delete %zu\n", size_of(p));
  for (int i = 0; i < MARGIN; i++)
    if (((char *)p)[size_of(p) + i] != 0x5a) abort();
  free((char *)p - MARGIN);
}

void operator delete(void *p, size_t size) noexcept {
  if (p && size != size_of(p)) abort();
  operator delete(p);
}

void *operator new(size_t size, std::align_val_t) { return operator new(size); }
void operator delete(void *p, std::align_val_t) noexcept { operator delete(p); }
void operator delete(void *p, size_t size, std::align_val_t) noexcept { operator delete(p, size); }
