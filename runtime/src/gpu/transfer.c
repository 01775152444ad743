// Data goes through a stage. The driver is never given the program's memory to read, as it would fault where
// that is unmapped. For a large copy the stage is page-locked, which the bus reaches at several times the rate,
// and has two halves: the workers fill or empty one while the other is on its way.
#include "transfer.h"
#include "driver.h"
#include "merge.h"
#include "pages.h"
#include "../system/system.h"

#include <stdlib.h>

enum {
  LARGE_COPY = 2 << 20,
  LOCKED_HALF = 8 << 20,
  WORKERS_SHARE = 256 << 10,
  LAST_RESORT = 4096, // a stage on the stack, since results must come back however short memory is
};

_Thread_local uint64_t weft_rt_gpu_overhead;
_Atomic float weft_rt_time_to_copy_byte;

static char *locked;
static atomic_flag locked_is_taken = ATOMIC_FLAG_INIT;

// Returns null if the copy is small, or another thread has the stage.
static char *take_locked(struct weft_extent e, const char *place) {
  if (weft_length(e) < LARGE_COPY || atomic_flag_test_and_set(&locked_is_taken)) return NULL;
  void *memory;
  if (!locked && WEFT_TRY(place, cuMemHostAlloc, &memory, 2 * LOCKED_HALF, 0)) locked = memory;
  char *stage = locked;
  if (!stage) atomic_flag_clear(&locked_is_taken);
  return stage;
}

// The host's part in moving one piece.
struct piece {
  struct weft_extent host;
  char *stage, *twin;
};

static struct piece piece_at(struct weft_extent whole, int64_t at, int64_t bytes, char *stage, bool twinned) {
  return (struct piece){{at, weft_min(whole.end, at + bytes)}, stage, twinned ? stage + bytes : NULL};
}

static size_t size_of(struct piece p) { return (size_t)weft_length(p.host); }

static void fill(void *piece, uint64_t lo, uint64_t hi) {
  const struct piece *p = piece;
  weft_rt_read(p->stage + lo, (struct weft_extent){p->host.start + (int64_t)lo, p->host.start + (int64_t)hi});
}

static void empty(void *piece, uint64_t lo, uint64_t hi) {
  const struct piece *p = piece;
  char *host = weft_pointer(p->host.start) + lo;
  if (p->twin) weft_merge(host, p->stage + lo, p->twin + lo, hi - lo);
  else memcpy(host, p->stage + lo, hi - lo);
}

static bool send_locked(CUdeviceptr to, struct weft_extent from, char *stage, const char *place) {
  bool sent = WEFT_TRY(place, cuCtxSynchronize, );
  uint64_t start = weft_rt_now_ns();
  for (int64_t at = from.start, half = 0; sent && at < from.end; at += LOCKED_HALF, half ^= LOCKED_HALF) {
    struct piece p = piece_at(from, at, LOCKED_HALF, stage + half, false);
    weft_rt_parallel_for(fill, &p, size_of(p), WORKERS_SHARE);
    sent = WEFT_TRY(place, cuCtxSynchronize, ) &&
           WEFT_TRY(place, cuMemcpyHtoDAsync, to + (CUdeviceptr)(at - from.start), p.stage, size_of(p), NULL);
  }
  sent = WEFT_TRY(place, cuCtxSynchronize, ) && sent;
  uint64_t time = weft_rt_now_ns() - start;
  weft_rt_gpu_overhead += time;
  if (sent && weft_may_time()) weft_rt_time_to_copy_byte = (float)time / (float)weft_length(from);
  return sent;
}

bool weft_rt_send(CUdeviceptr to, struct weft_extent from, const char *place) {
  char *stage = take_locked(from, place);
  if (stage) {
    bool sent = send_locked(to, from, stage, place);
    atomic_flag_clear(&locked_is_taken);
    return sent;
  }
  bool sent = (stage = malloc((size_t)weft_min(weft_length(from), LARGE_COPY)));
  for (int64_t at = from.start; sent && at < from.end; at += LARGE_COPY) {
    struct piece p = piece_at(from, at, LARGE_COPY, stage, false);
    fill(&p, 0, size_of(p));
    sent = WEFT_TRY(place, cuMemcpyHtoD, to + (CUdeviceptr)(at - from.start), stage, size_of(p));
  }
  free(stage);
  return sent;
}

static void receive_locked(struct weft_extent to, CUdeviceptr from, CUdeviceptr twin, char *stage, const char *place) {
  WEFT_MUST(place, cuCtxSynchronize, );
  uint64_t start = weft_rt_now_ns();
  int64_t bytes = twin ? LOCKED_HALF / 2 : LOCKED_HALF;
  struct piece arrived = {0};
  for (int64_t at = to.start, half = 0; at < to.end || size_of(arrived); at += bytes, half ^= LOCKED_HALF) {
    struct piece next = piece_at(to, at, bytes, stage + half, twin);
    CUdeviceptr offset = (CUdeviceptr)(at - to.start);
    if (size_of(next)) WEFT_MUST(place, cuMemcpyDtoHAsync, next.stage, from + offset, size_of(next), NULL);
    if (size_of(next) && twin) WEFT_MUST(place, cuMemcpyDtoHAsync, next.twin, twin + offset, size_of(next), NULL);
    weft_rt_parallel_for(empty, &arrived, size_of(arrived), WORKERS_SHARE);
    WEFT_MUST(place, cuCtxSynchronize, );
    arrived = next;
  }
  weft_rt_gpu_overhead += weft_rt_now_ns() - start;
}

static void receive_changes(struct weft_extent to, CUdeviceptr from, CUdeviceptr twin, const char *place) {
  int64_t bytes = weft_min(weft_length(to), LARGE_COPY / 2);
  char last_resort[LAST_RESORT], *heap = bytes > LAST_RESORT / 2 ? malloc(2 * (size_t)bytes) : NULL;
  if (!heap) bytes = LAST_RESORT / 2;
  for (int64_t at = to.start; at < to.end; at += bytes) {
    struct piece p = piece_at(to, at, bytes, heap ? heap : last_resort, true);
    WEFT_MUST(place, cuMemcpyDtoH, p.stage, from + (CUdeviceptr)(at - to.start), size_of(p));
    WEFT_MUST(place, cuMemcpyDtoH, p.twin, twin + (CUdeviceptr)(at - to.start), size_of(p));
    empty(&p, 0, size_of(p));
  }
  free(heap);
}

void weft_rt_receive(struct weft_extent to, CUdeviceptr from, CUdeviceptr twin, const char *place) {
  char *stage = take_locked(to, place);
  if (stage) {
    receive_locked(to, from, twin, stage, place);
    atomic_flag_clear(&locked_is_taken);
  } else if (twin) {
    receive_changes(to, from, twin, place);
  } else {
    WEFT_MUST(place, cuMemcpyDtoH, weft_pointer(to.start), from, (size_t)weft_length(to));
  }
}
