// Spawns, as compiled code makes them.
#include "check.h"

#include <string.h>

#ifdef OPENMP
#define reserve weft_rt_omp_reserve
#define worker_number weft_rt_omp_worker_number
#else
#define reserve weft_rt_reserve
#define worker_number weft_rt_worker_number
#endif

// Spawns body with a copy of the struct that follows.
#define SPAWN(mark, body, ...) spawn(&(mark), body, &(__VA_ARGS__), sizeof(__VA_ARGS__))

static inline void spawn(uint64_t *mark, weft_task_body *body, void *ctx, size_t size) {
  void *copy = weft_rt_eager ? reserve(size) : NULL;
  if (!copy) {
    body(ctx);
    return;
  }
  CHECK((uintptr_t)copy % WEFT_CONTEXT_ALIGN == 0);
  memcpy(copy, ctx, size);
  *mark = weft_rt_spawn(body, *mark);
}

static inline void sync_region(uint64_t *mark) {
  if (*mark) weft_rt_sync(*mark);
  *mark = 0;
}

// A reducer that hashes a sequence. Its operation is associative, and no two orders agree.
struct hash {
  uint64_t value, scale;
};

static inline void hash_identity(void *view) { *(struct hash *)view = (struct hash){0, 1}; }

static inline void hash_reduce(void *left, void *right) {
  struct hash *l = left, *r = right;
  *l = (struct hash){l->value * r->scale + r->value, l->scale * r->scale};
}

static inline struct hash *hash_view(struct hash *reducer) {
  return weft_rt_reducer_view(reducer, sizeof *reducer, hash_identity, hash_reduce);
}

static inline void hash_add(struct hash *hash, uint64_t x) { hash_reduce(hash, &(struct hash){x, 1000003}); }
