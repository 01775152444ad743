// An allocator for one thread. Only the block on top can be given back.
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 24];
static size_t top;
static unsigned long sizes;

static size_t *size_of(void *p) { return (size_t *)p - 1; }

// Returns a hash of the sizes that were asked for since the last call, in their order.
unsigned long history(void) {
  unsigned long hash = sizes;
  sizes = 0;
  return hash;
}

void *malloc(size_t bytes) {
  size_t rounded = (bytes + 15) / 16 * 16;
  if (bytes > sizeof arena || rounded + 16 > sizeof arena - top) return NULL;
  char *p = arena + top + 16;
  *size_of(p) = rounded;
  top += rounded + 16;
  sizes = sizes * 33 + bytes;
  return p;
}

void free(void *p) {
  if (p && (char *)p + *size_of(p) == arena + top) top -= *size_of(p) + 16;
}

void *calloc(size_t count, size_t size) {
  void *volatile p = malloc(count * size);
  return p ? memset(p, 0, count * size) : NULL;
}

void *realloc(void *old, size_t bytes) {
  void *p = malloc(bytes);
  return p && old ? memcpy(p, old, *size_of(old) < bytes ? *size_of(old) : bytes) : p;
}
