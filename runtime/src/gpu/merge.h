// Storing only what a kernel changed.
#ifndef WEFT_GPU_MERGE_H
#define WEFT_GPU_MERGE_H

#include <stdint.h>
#include <string.h>

// A changed number often keeps a byte or two, and which ones is anybody's guess. So this does not branch.
static inline void weft_merge_bytes(char *host, const char *fresh, const char *twin, size_t bytes) {
  char sink[sizeof(uint64_t)], *const target[] = {sink, host};
  for (size_t i = 0; i < bytes; i++) target[fresh[i] != twin[i]][i] = fresh[i];
}

// Stores to `host` each byte of `fresh` that differs from the one in `twin`, and accesses no other.
static inline void weft_merge(char *host, const char *fresh, const char *twin, size_t bytes) {
  size_t i = 0;
  for (; i + 8 <= bytes; i += 8) {
    uint64_t x, y;
    memcpy(&x, fresh + i, 8);
    memcpy(&y, twin + i, 8);
    if (x == y) continue;
    // The usual fate of a double is that its first six bytes all change.
    uint64_t changed = x ^ y, zeros = (changed - 0x010101010101) & ~changed & 0x808080808080;
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !zeros) {
      memcpy(host + i, &x, 6);
      weft_merge_bytes(host + i + 6, fresh + i + 6, twin + i + 6, 2);
    } else {
      weft_merge_bytes(host + i, fresh + i, twin + i, 8);
    }
  }
  weft_merge_bytes(host + i, fresh + i, twin + i, bytes - i);
}

#endif
