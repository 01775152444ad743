// Mirrors keep the host's results, and copy no more than they must.
#include "../src/gpu/merge.h"
#include "gpu.h"

#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// An arena has three zones. The program owns all of the first, and the even bytes of the last, whose
// odd bytes change unannounced. Between them lie a read-only page, a forbidden one and one past the
// end of a file. `model` gets the same operations without a GPU.
struct arena {
  byte *bytes, *model;
  int64_t page, zone, size;
  struct weft_session session;
};

static struct arena new_arena(void) {
  int64_t page = getpagesize(), zone = 6 * page, size = 2 * zone + 3 * page;
  byte *guarded = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *bytes = guarded + page;
  int file = memfd_create("empty", 0);
  CHECK(mprotect(bytes, size, PROT_READ | PROT_WRITE) == 0 && mprotect(bytes + zone, page, PROT_READ) == 0);
  CHECK(mprotect(bytes + zone + page, page, PROT_NONE) == 0);
  CHECK(mmap(bytes + zone + 2 * page, page, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
  close(file);
  return (struct arena){bytes, calloc(size, 1), page, zone, size, {0}};
}

static byte *random_place(const struct arena *a, int64_t count, int64_t stride) {
  int64_t offset = below(a->zone - count * stride);
  return a->bytes + (stride == 2 && below(2) ? a->size - a->zone + offset / 2 * 2 : offset);
}

static void loosen(const struct arena *a, int64_t *range) {
  int64_t most = below(4) ? 300 : a->size, lo = range[0] - below(most), hi = range[1] + below(most);
  range[0] = lo > address(a->bytes) - a->page ? lo : address(a->bytes) - a->page;
  range[1] = hi < address(a->bytes) + a->size + a->page ? hi : address(a->bytes) + a->size + a->page - 1;
}

static struct call random_call(const struct arena *a) {
  int64_t count = 1 + below(below(8) ? 40 : 600), stride = 1 + below(2);
  byte *to = random_place(a, count, stride), *from = random_place(a, count, stride);
  if (labs(to - from) < count * stride) from = to;
  struct call c = adding(to, from, count, stride, (int)below(3));
  if (below(2)) loosen(a, &c.args[READ_LO]);
  if (below(2)) loosen(a, &c.args[WRITTEN_LO]), c.args[DENSE] = 0;
  return c;
}

static void compare(const struct arena *a) {
  int64_t last = a->size - a->zone;
  CHECK(memcmp(a->bytes, a->model, a->zone) == 0 && memcmp(a->bytes + last, a->model + last, a->zone) == 0);
}

static void random_step(struct arena *a) {
  struct call c = random_call(a);
  int64_t choice = below(100), distance = address(a->model) - address(a->bytes);
  byte *to = (byte *)c.args[TO];
  if (choice < 55) {
    run(&a->session, c);
    add_on_host(c, distance);
  } else if (choice < 80) {
    touch(&a->session, c);
    add_on_host(c, 0);
    add_on_host(c, distance);
  } else if (choice < 92) {
    for (int64_t i = a->size - a->zone + 1; i < a->size; i += 2 + 2 * below(50)) a->model[i] = ++a->bytes[i];
  } else if (choice < 95) {
    weft_rt_gpu_discard(&a->session, to, c.args[COUNT]);
    memset(to, 7, c.args[COUNT]);
    memset(a->model + (to - a->bytes), 7, c.args[COUNT]);
  } else {
    (choice < 97 ? weft_rt_gpu_flush : weft_rt_gpu_end)(&a->session);
    compare(a);
  }
}

static void wander(int steps) {
  struct arena a = new_arena();
  while (steps--) random_step(&a);
  weft_rt_gpu_end(&a.session);
  compare(&a);
}

static void random_sessions(void) {
  wander(8000);
  CHECK(weft_rt_stats.kernels > 1000);
}

static void *wander_from(void *start) {
  seed = (uintptr_t)start;
  wander(200);
  return NULL;
}

static void threads(void) {
  pthread_t ids[4];
  for (size_t i = 0; i < LENGTH(ids); i++) CHECK(pthread_create(&ids[i], NULL, wander_from, (void *)(i << 32)) == 0);
  for (size_t i = 0; i < LENGTH(ids); i++) pthread_join(ids[i], NULL);
}

static void without_madvise(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(code), code}) == 0);
  wander(500);
  CHECK(weft_rt_stats.kernels > 100);
}

static void merges(void) {
  enum { BYTES = 13 };
  for (int pattern = 0; pattern < 20 << BYTES; pattern++) {
    char host[BYTES], fresh[BYTES], twin[BYTES], want[BYTES];
    for (int i = 0; i < BYTES; i++) {
      host[i] = (char)random_bits(), twin[i] = (char)random_bits();
      fresh[i] = (char)(twin[i] ^ (pattern >> i & 1) << below(8));
      want[i] = pattern >> i & 1 ? fresh[i] : host[i];
    }
    weft_merge(host, fresh, twin, BYTES);
    CHECK(memcmp(host, want, BYTES) == 0);
  }
}

enum { N = 1000 };
static struct weft_session session;
static byte a[N], b[N];

static uint64_t moved(void) { return weft_rt_stats.h2d_bytes + weft_rt_stats.d2h_bytes; }

static uint64_t moved_by_stencil(int steps, bool dense) {
  uint64_t before = moved();
  byte *from = memset(a, 0, N), *to = memset(b, 0, N), *spare;
  for (int t = 0; t < steps; t++, spare = from, from = to, to = spare) {
    struct call c = adding(to + 1, from + 1, N - 2, 1, 1);
    c.args[READ_LO]--, c.args[READ_HI]++, c.args[DENSE] = dense;
    CHECK(run(&session, c));
  }
  weft_rt_gpu_end(&session);
  CHECK(all_are(from + 1, N - 2, (byte)steps) && !from[0] && !from[N - 1]);
  return moved() - before;
}

static void stencil(void) {
  CHECK(moved_by_stencil(2, true) == N + 2 + 2 * (N - 2));
  for (int dense = 0; dense < 2; dense++) CHECK(moved_by_stencil(2, dense) == moved_by_stencil(30, dense));
}

static void touches(void) {
  CHECK(run(&session, adding(b, a, N, 1, 5)) && weft_rt_stats.h2d_bytes == N);
  about_to_read(&session, b + 10, 3);
  CHECK(weft_rt_stats.d2h_bytes == 3 && all_are(b + 10, 3, 5) && !b[13]);
  about_to_write(&session, a + 7, 1);
  a[7] = 1;
  CHECK(run(&session, adding(b, a, N, 1, 5)) && weft_rt_stats.h2d_bytes == N + 1);
  weft_rt_gpu_discard(&session, b + 100, N - 100);
  touch(&session, (struct call){{[READ_LO] = 0, INT64_MAX, 1, 0}});
  CHECK(session.mirrors && weft_rt_stats.d2h_bytes == 103 && b[7] == 6 && b[99] == 5 && !b[100]);
  CHECK(run(&session, adding(b, a, N, 1, 9)));
  touch(&session, (struct call){{[READ_LO] = 1, 0, INT64_MIN, 0}});
  CHECK(!session.mirrors && b[N - 1] == 9);
}

// Each launch reaches further, at both ends; then the host walks the result.
static void creeping(void) {
  enum { STEPS = 1000, STEP = 512 };
  byte *middle = (byte *)calloc(2 * STEPS, STEP) + STEPS * STEP;
  for (int i = 1; i < STEPS; i++) CHECK(run(&session, adding(middle - i * STEP, middle - i * STEP, 2, 2 * i * STEP, 1)));
  CHECK(weft_rt_stats.h2d_bytes < 2 * STEPS * STEP);
  for (int i = 1 - STEPS; i < STEPS; i++) {
    about_to_read(&session, middle + i * STEP, 1);
    CHECK(middle[i * STEP] == (i != 0));
  }
}

static void wild_ranges(void) {
  byte *hole = mmap(NULL, 80 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  int64_t ranges[][2] = {{0, INT64_MAX}, {INT64_MIN, 0}, {-8, 8}, {0, INT64_C(1) << 47}, {1, INT64_MAX - 1},
                         {address(hole), address(hole) + (80 << 20) - 1}};
  for (size_t i = 0; i < LENGTH(ranges); i++) {
    struct call c = adding(a, a, N, 1, 1);
    CHECK(run(&session, c));
    memcpy(&c.args[READ_LO], ranges[i], sizeof ranges[i]);
    CHECK(!run(&session, c) && all_are(a, N, (byte)(2 * i + 2)));
  }
  CHECK(run(&session, adding(NULL, NULL, 0, 1, 1)));
}

static void unmapped_edge(void) {
  int page = getpagesize();
  byte *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(run(&session, adding(a, a, 1, 1, 1)) && munmap(pages, page) == 0 && munmap(pages + 2 * page, page) == 0);
  struct call c = adding(pages + page, pages + page, page, 1, 3);
  c.args[READ_LO] -= 9, c.args[WRITTEN_HI] += 9, c.args[DENSE] = 0;
  CHECK(run(&session, c));
  weft_rt_gpu_end(&session);
  CHECK(all_are(pages + page, page, 3));
}

// The card has 128 KiB, and each array needs a twin.
static void small_card(void) {
  enum { SIZE = 24 << 10 };
  static byte arrays[4][2 * SIZE];
  for (int i = 0; i < 12; i++) CHECK(run(&session, adding(arrays[i % 4], arrays[i % 4], 2, SIZE, 1)));
  CHECK(run(&session, adding(arrays[3], arrays[3], 2, 2 * SIZE - 1, 1)));
  CHECK(!run(&session, adding(arrays[0], arrays[2], 2, 2 * SIZE - 1024, 1)));
  CHECK(arrays[0][0] == 4 && arrays[1][SIZE] == 3 && arrays[3][0] == 4 && arrays[3][2 * SIZE - 1] == 1);
  wander(1000);
}

static void caller_state(void) {
  struct call c = adding(a, a, N, 1, 1);
  c.args[DENSE] = 0, c.args[WORK] = INT64_C(1) << 40;
  struct weft_choice choice = CHOICE;
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_DIVBYZERO);
  errno = EDOM;
  CHECK(weft_rt_gpu_choose(&session, &choice, c.args) & WEFT_ON_GPU && run(&session, c));
  about_to_read(&session, a, 1);
  weft_rt_gpu_flush(&session);
  CHECK(run(&session, c) && errno == EDOM && fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
  fesetround(FE_UPWARD);
  CHECK(!weft_rt_gpu_choose(&session, &choice, c.args) && !run(&session, c));
  CHECK(all_are(a, N, 3) && fegetround() == FE_UPWARD && errno == EDOM);
  fesetround(FE_TONEAREST);
#ifdef __x86_64__
  enum { FLUSH_TO_ZERO = 0x8000 };
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO);
  CHECK(!run(&session, c));
#endif
}

static void stays_on_cpu(void) { CHECK(!run(&session, adding(a, a, N, 1, 1))); }

const char weft_rt_gpu_awaited;
__attribute__((constructor)) static void before_main(void) { stays_on_cpu(), memset(a, 0, N); }

static void fork_and_exit(void) {
  CHECK(run(&session, adding(a, a, N, 1, 1)));
  weft_rt_gpu_flush(&session);
  if (fork() == 0) stays_on_cpu(), _exit(!all_are(a, N, 2));
  int status;
  CHECK(wait(&status) > 0 && status == 0 && run(&session, adding(a, a, N, 1, 1)));
  weft_rt_gpu_end(&session);
  atexit(stays_on_cpu);
}

// Makes every kind of call of the driver that copying needs.
static void every_call(void) {
  static byte bytes[17][2048]; // one more than the pool keeps
  for (size_t i = 0; i < LENGTH(bytes); i++) run(&session, adding(bytes[i], bytes[i], 4, i ? 1 : 2, 1));
  run(&session, adding(bytes[0], bytes[0], 300, 2, 1));
  static struct weft_kernel fallible = KERNEL(WEFT_ERRNO);
  weft_rt_gpu_run(&session, &fallible, adding(bytes[1], bytes[1], 4, 1, 0).args);
  static byte large[2 << 20];
  run(&session, adding(large, large, 2, sizeof large - 1, 1));
  weft_rt_gpu_end(&session);
  CHECK(large[0] == 1 && large[1] == 0 && large[sizeof large - 1] == 1);
  CHECK(bytes[0][0] == 2 && bytes[0][1] == 0 && bytes[0][6] == 2 && bytes[0][598] == 1);
  for (size_t i = 1; i < LENGTH(bytes); i++) CHECK(all_are(bytes[i], 4, 1));
}

// Copies of several stages, which the workers share, with and without a twin.
static void large_copies(void) {
  enum { SIZE = 21 << 20, STRIDE = 4099, COUNT = SIZE / STRIDE, DENSE_BYTES = (2 << 20) + 5 };
  byte *from = malloc(SIZE), *to = malloc(SIZE), *want = malloc(SIZE);
  for (int i = 0; i < SIZE; i++) from[i] = (byte)(i % 251), to[i] = want[i] = (byte)(i % 241);
  struct call calls[] = {adding(to + 3, from + 1, COUNT, STRIDE, 9), adding(to + 7, from, DENSE_BYTES, 1, 2)};
  for (size_t i = 0; i < LENGTH(calls); i++) {
    CHECK(run(&session, calls[i]));
    to[SIZE / 2] = want[SIZE / 2] = (byte)i; // it is in the first one's range, but not the kernel's to write
    weft_rt_gpu_end(&session);
    calls[i].args[TO] += want - to;
    add_on_host(calls[i], 0);
    CHECK(memcmp(to, want, SIZE) == 0);
  }
}

// The card has a watchdog.
static void slices(void) {
  static byte bytes[100000];
  CHECK(run(&session, adding(bytes, bytes, sizeof bytes, 1, 1)));
  kernel.flags = 0;
  CHECK(run(&session, adding(bytes, bytes, sizeof bytes, 1, 1)));
  weft_rt_gpu_end(&session);
  CHECK(all_are(bytes, sizeof bytes, 2));
}

static atomic_bool mapping = true;

static void *map_and_unmap(void *page) {
  while (mapping) mprotect(page, getpagesize(), PROT_NONE), mprotect(page, getpagesize(), PROT_READ);
  return NULL;
}

// The page between the kernel's two bytes belongs to a thread that keeps taking it away.
static void vanishing_page(void) {
  int64_t size = getpagesize();
  byte *pages = mmap(NULL, 3 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_t owner;
  CHECK(pthread_create(&owner, NULL, map_and_unmap, pages + size) == 0);
  for (int round = 0; round < 2000; round++) {
    CHECK(run(&session, adding(pages, pages, 2, 2 * size, 1)));
    weft_rt_gpu_end(&session);
  }
  mapping = false;
  pthread_join(owner, NULL);
  CHECK(pages[0] == (byte)2000 && pages[2 * size] == (byte)2000);
}

static void nothing(void) {}

int main(int argc, char **argv) {
  (void)argc;
  static const struct test tests[] = {
      {"random-sessions", random_sessions}, {"threads", threads}, {"without-madvise", without_madvise},
      {"merges", merges}, {"stencil", stencil}, {"touches", touches}, {"creeping", creeping}, {"wild-ranges", wild_ranges},
      {"unmapped-edge", unmapped_edge}, {"caller-state", caller_state}, {"fork-and-exit", fork_and_exit},
      {"vanishing-page", vanishing_page}, {"+large-copies", large_copies}, {"+slices", slices},
      {"+small-card", small_card}, {"+every-call", every_call}, {"+nothing", nothing},
  };
  return run_test(tests, LENGTH(tests), argv);
}
