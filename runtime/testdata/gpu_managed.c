// Managed memory behaves as libc's heap does, and kernels use it in place.
#include "../src/gpu/managed_abi.h"
#include "../src/gpu/managed_heap.h"
#include "gpu.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static struct weft_session session;
static struct weft_kernel roaming = KERNEL(WEFT_MANAGED);

static bool is_managed(const void *memory) { return weft_rt_heap_size(memory) > 0; }
static bool fails(const void *memory, int error) { return !memory && errno == error && !(errno = 0); }
static bool is_aligned(const void *memory, size_t align) { return memory && address(memory) % align == 0; }

// It holds with and without a GPU.
static void like_libc(void) {
  size_t page = getpagesize();
  errno = EDOM;
  feclearexcept(FE_ALL_EXCEPT);
  byte *a = weft_rt_managed_malloc(0), *b = weft_rt_managed_calloc(0, 9);
  CHECK(a && b && a != b && !weft_rt_managed_realloc(a, 0));
  weft_rt_managed_free(NULL);
  weft_rt_managed_free(strdup("libc's"));
  weft_rt_managed_free(memset(weft_rt_managed_malloc(99), 1, 99));
  CHECK(all_are(weft_rt_managed_calloc(9, 11), 99, 0) && errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
  CHECK(fails(weft_rt_managed_malloc(SIZE_MAX), ENOMEM) && fails(weft_rt_managed_calloc(SIZE_MAX / 2, 3), ENOMEM));
  CHECK(fails(weft_rt_managed_realloc(b, SIZE_MAX), ENOMEM) && fails(weft_rt_managed_reallocarray(b, SIZE_MAX / 2, 3), ENOMEM));
  CHECK(fails(weft_rt_managed_pvalloc(SIZE_MAX), ENOMEM) && fails(weft_rt_managed_memalign(SIZE_MAX, 1), EINVAL));
  void *c = NULL;
  CHECK(weft_rt_managed_posix_memalign(&c, 24, 1) == EINVAL && weft_rt_managed_posix_memalign(&c, 4, 1) == EINVAL);
  CHECK(weft_rt_managed_posix_memalign(&c, 64, SIZE_MAX) == ENOMEM && !c);
  for (size_t align = 8; align <= 1 << 20; align *= 2) {
    CHECK(weft_rt_managed_posix_memalign(&c, align, 5 * align) == 0 && is_aligned(c, align));
    CHECK(is_aligned(weft_rt_managed_aligned_alloc(align, align), align) && is_aligned(weft_rt_managed_variable(3, align), align));
  }
  CHECK(is_aligned(weft_rt_managed_memalign(48, 1), 64) && is_aligned(weft_rt_managed_valloc(1), page));
  CHECK(weft_rt_managed_malloc_usable_size(weft_rt_managed_pvalloc(1)) >= page && !weft_rt_managed_malloc_usable_size(NULL));
  char *moved = weft_rt_managed_reallocarray(strdup("kept"), 50, 2);
  CHECK(strcmp(moved, "kept") == 0 && is_managed(moved) == is_managed(b));
}

static void many(void) {
  enum { COUNT = 1000000 };
  static int64_t *nodes[COUNT];
  for (int i = 0; i < COUNT; i++) (nodes[i] = weft_rt_managed_malloc(24))[2] = i;
  for (int i = 0; i < COUNT; i++) {
    CHECK(nodes[i][2] == i && is_managed(nodes[i]));
    weft_rt_managed_free(nodes[i]);
  }
}

static void *churn(void *start) {
  seed = (uintptr_t)start;
  struct { byte *memory; size_t bytes; byte value; } slots[64] = {0}, *s;
  for (int round = 0; round < 1000; round++) {
    s = &slots[below(LENGTH(slots))];
    size_t bytes = 1 + below(INT64_C(1) << below(below(20) ? 11 : 19)), align = (size_t)16 << below(10);
    CHECK(all_are(s->memory, s->bytes, s->value));
    if (below(2)) {
      s->memory = weft_rt_managed_realloc(s->memory, bytes);
      CHECK(all_are(s->memory, bytes < s->bytes ? bytes : s->bytes, s->value));
    } else {
      weft_rt_managed_free(s->memory);
      CHECK(is_aligned(s->memory = weft_rt_managed_memalign(align, bytes), align));
    }
    CHECK((s->bytes = weft_rt_managed_malloc_usable_size(s->memory)) >= bytes && is_managed(s->memory));
    memset(s->memory, s->value = (byte)random_bits(), s->bytes);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[4];
  for (size_t i = 0; i < LENGTH(ids); i++) CHECK(pthread_create(&ids[i], NULL, churn, (void *)(i << 32)) == 0);
  for (size_t i = 0; i < LENGTH(ids); i++) pthread_join(ids[i], NULL);
}

// The kernel reaches `to` with no area to say so.
static bool roams(struct call c) {
  c.args[WRITTEN_HI] = 0;
  return weft_rt_gpu_run(&session, &roaming, c.args);
}

static void in_place(void) {
  enum { SIZE = 1 << 20 };
  static byte host[8];
  byte *m = weft_rt_managed_calloc(SIZE, 1);
  CHECK(run(&session, adding(m, m, 8, 1, 1)) && roams(adding(m, m, 8, 1, 1)));
  CHECK(all_are(m, 8, 2) && !weft_rt_stats.h2d_bytes && !weft_rt_stats.d2h_bytes);
  CHECK(roams(adding(m, host, 8, 1, 3)) && all_are(m, 8, 3) && weft_rt_stats.h2d_bytes == 8);

  struct call spilling = adding(m, host, 8, 1, 4);
  spilling.args[WRITTEN_LO] -= 16, spilling.args[DENSE] = 0;
  CHECK(run(&session, spilling) && m[0] == 3); // a copy has it
  CHECK(run(&session, adding(m, m, 4, 1, 1)) && all_are(m, 4, 5) && m[4] == 3);
  CHECK(roams(adding(m + 4, m, 1, 1, 1)) && m[4] == 6 && m[5] == 4);
  weft_rt_gpu_end(&session);
  CHECK(m[0] == 5 && m[4] == 6);

  CHECK(!weft_rt_gpu_run(&session, &roaming, spilling.args));
  spilling.args[FROM] = spilling.args[READ_LO] = address(m), spilling.args[READ_HI] = address(m + 7);
  CHECK(!run(&session, spilling));
}

// The card has 4 MiB.
static void small_card(void) {
  static byte host[1 << 20];
  CHECK(run(&session, adding(host, host, 2, sizeof host / 2, 1)));
  weft_rt_gpu_end(&session);
  weft_rt_managed_free(weft_rt_managed_malloc(1));
  byte *all = weft_rt_managed_malloc((4 << 20) - 1000); // which the pool and the idle slab must make room for
  CHECK(is_managed(all) && is_managed(weft_rt_managed_malloc(100)) && weft_rt_managed_realloc(all, 5000) == all);
  CHECK(fails(weft_rt_managed_malloc(SIZE_MAX), ENOMEM) && roams(adding(all, all, 1, 1, 1)));
  byte *spilled = weft_rt_managed_malloc(2000);
  CHECK(spilled && !is_managed(spilled) && !roams(adding(all, all, 1, 1, 1)));
  CHECK(!is_managed(weft_rt_managed_variable(2000, 8)));
  all[0] = 7;
  CHECK((all = weft_rt_managed_realloc(all, 4 << 20)) && !is_managed(all) && all[0] == 7);
}

static void stays_on_host(void) { CHECK(!is_managed(weft_rt_managed_malloc(1))); }

static void fork_and_exit(void) {
  void *small = weft_rt_managed_malloc(1), *large = weft_rt_managed_malloc(1 << 20);
  if (fork() == 0) stays_on_host(), weft_rt_managed_free(small), weft_rt_managed_free(large), exit(0);
  int status;
  CHECK(wait(&status) > 0 && status == 0 && is_managed(large));
  atexit(stays_on_host);
}

static byte *blocks[3];
static const size_t sizes[] = {1, 5000, 1 << 20};

static void check_and_change(void) {
  for (size_t i = 0; i < LENGTH(blocks); i++) {
    CHECK(all_are(blocks[i], sizes[i], blocks[0][0] - (i > 0)));
    memset(blocks[i], blocks[i][0] + 1, sizes[i]);
  }
  weft_rt_managed_free(weft_rt_managed_malloc(1));
}

// The program's handlers are older than its first allocation. Each child forks again, and the last exits.
static void children_have_the_data(void) {
  pthread_atfork(check_and_change, NULL, check_and_change);
  for (size_t i = 0; i < LENGTH(blocks); i++) CHECK(is_managed(blocks[i] = weft_rt_managed_calloc(sizes[i], 1)));
  for (int depth = 0, status; depth < 2; depth++) {
    if (fork() == 0) continue;
    CHECK(wait(&status) > 0 && status == 0 && all_are(blocks[2], sizes[2], 2 * depth + 1));
    return;
  }
  CHECK(all_are(weft_rt_managed_realloc(blocks[1], 9000), sizes[1], 4));
}

const char weft_rt_gpu_awaited;
static void *early;
__attribute__((constructor)) static void allocate_early(void) {
  if (getenv("ALLOCATE_EARLY")) early = weft_rt_managed_malloc(1);
}

static void before_main(void) {
  byte *m = weft_rt_managed_calloc(1, 1);
  CHECK(early && !is_managed(early) && !roams(adding(m, m, 1, 1, 1)) && run(&session, adding(m, m, 1, 1, 1)));
}

static void every_call(void) {
  byte *m = weft_rt_managed_calloc(1, 1 << 20);
  weft_rt_gpu_prefetch(&session, &kernel.footprint, adding(m, m, 4, 1, 1).args, 0);
  run(&session, adding(m, m, 4, 1, 1));
  weft_rt_gpu_end(&session);
  m = weft_rt_managed_realloc(m, 100);
  CHECK(m && all_are(m, 4, 1) && !m[4]);
}

int main(int argc, char **argv) {
  (void)argc;
  static const struct test tests[] = {
      {"like-libc", like_libc}, {"many", many}, {"threads", threads}, {"in-place", in_place}, {"fork-and-exit", fork_and_exit},
      {"children-have-the-data", children_have_the_data},
      {"+small-card", small_card}, {"+before-main", before_main}, {"+every-call", every_call},
  };
  return run_test(tests, LENGTH(tests), argv);
}
