// What the GPU runtime's tests share: one kernel, and what a compiler would say of it.
#include "../src/gpu/abi.h"
#include "../src/system/stats.h"
#include "check.h"

#include <errno.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

// to[i * stride] = from[i * stride] + addend, on bytes, for each i below count. It is the only kernel
// here, and takes the offset of `to` and then that of `from`.
static struct weft_module module = {
    .ptx = ".version 7.8\n.target sm_75\n.address_size 64\n"
           ".visible .global .u32 weft_domain_error;\n"
           ".visible .entry add(.param .u64 to, .param .u64 from, .param .u64 count, .param .u64 stride,\n"
           "                    .param .u64 addend, .param .u64 to_offset, .param .u64 from_offset,\n"
           "                    .param .u64 first, .param .u64 y, .param .u64 z, .param .u64 blocks) {\n"
           "  .reg .b64 %to, %from, %count, %stride, %i, %step, %d;\n"
           "  .reg .b32 %addend, %a, %b;\n"
           "  .reg .pred %p;\n"
           "  ld.param.u64 %to, [to]; ld.param.u64 %d, [to_offset]; add.u64 %to, %to, %d;\n"
           "  ld.param.u64 %from, [from]; ld.param.u64 %d, [from_offset]; add.u64 %from, %from, %d;\n"
           "  ld.param.u64 %count, [count]; ld.param.u64 %stride, [stride]; ld.param.u32 %addend, [addend];\n"
           "  mov.u32 %a, %ntid.x; cvt.u64.u32 %step, %a; mov.u32 %b, %ctaid.x; cvt.u64.u32 %i, %b;\n"
           "  ld.param.u64 %d, [first]; add.u64 %i, %i, %d; mov.u32 %b, %tid.x; cvt.u64.u32 %d, %b;\n"
           "  mad.lo.u64 %i, %i, %step, %d; ld.param.u64 %d, [blocks]; mul.lo.u64 %step, %step, %d;\n"
           "next:\n"
           "  setp.ge.s64 %p, %i, %count; @%p ret;\n"
           "  mad.lo.u64 %d, %i, %stride, %from; ld.global.u8 %a, [%d]; add.u32 %a, %a, %addend;\n"
           "  mad.lo.u64 %d, %i, %stride, %to; st.global.u8 [%d], %a;\n"
           "  add.u64 %i, %i, %step; bra next;\n"
           "}\n"};

// The arguments, and then the other steps.
enum { TO, FROM, COUNT, STRIDE, ADDEND, READ_LO, READ_HI, WRITTEN_LO, WRITTEN_HI, DENSE, WORK, ARGS };
enum { READ = ARGS, WRITTEN, NONE, ONE };

#define ARG(n) [n] = {WEFT_ARG, .k = n}
static const struct weft_step steps[] = {
    ARG(TO), ARG(FROM), ARG(COUNT), ARG(STRIDE), ARG(ADDEND), ARG(READ_LO), ARG(READ_HI), ARG(WRITTEN_LO),
    ARG(WRITTEN_HI), ARG(DENSE), ARG(WORK),
    [READ] = {WEFT_BETWEEN, .a = READ_LO, .b = READ_HI},
    [WRITTEN] = {WEFT_BETWEEN, .a = WRITTEN_LO, .b = WRITTEN_HI},
    [NONE] = {.op = WEFT_EMPTY},
    [ONE] = {WEFT_CONST, .k = 1},
};
static const struct weft_area areas[] = {{NONE, WRITTEN, DENSE}, {READ, NONE, NONE}};

#define FOOTPRINT {steps, areas, LENGTH(steps), LENGTH(areas)}
#define KERNEL(with) \
  {.footprint = FOOTPRINT, .module = &module, .name = "add", .place = "the loop at a.c:12", .inputs = READ_LO, \
   .flags = WEFT_STRIDED | with, .counts = {COUNT, ONE, ONE}}

#define CHOICE {FOOTPRINT, .work = WORK, .depth = ONE, .launches = ONE, .doubles = NONE, .traffic = NONE, \
                .scattered = NONE, .repeats = ONE}

static struct weft_kernel kernel = KERNEL(0);

typedef unsigned char byte;

struct call {
  int64_t args[ARGS];
};

static inline int64_t address(const void *pointer) { return (intptr_t)pointer; }

// A call with exact ranges.
static inline struct call adding(byte *to, const byte *from, int64_t count, int64_t stride, int addend) {
  int64_t last = (count - 1) * stride;
  return (struct call){{address(to), address(from), count, stride, addend, address(from), address(from) + last,
                        address(to), address(to) + last, stride == 1}};
}

// Runs it on the host, at a distance from its addresses.
static inline void add_on_host(struct call c, int64_t distance) {
  byte *to = (byte *)(c.args[TO] + distance), *from = (byte *)(c.args[FROM] + distance);
  for (int64_t i = 0; i < c.args[COUNT]; i++) to[i * c.args[STRIDE]] = (byte)(from[i * c.args[STRIDE]] + c.args[ADDEND]);
}

// Does as compiled code does, and tells whether the GPU ran it.
static inline bool run(struct weft_session *session, struct call c) {
  if (weft_rt_gpu_run(session, &kernel, c.args)) return true;
  CHECK(!session->mirrors);
  add_on_host(c, 0);
  return false;
}

static inline void touch(struct weft_session *session, struct call c) {
  weft_rt_gpu_touch(session, &(struct weft_footprint)FOOTPRINT, c.args);
}

static inline void about_to_read(struct weft_session *session, const void *start, int64_t bytes) {
  touch(session, (struct call){{[READ_LO] = address(start), address(start) + bytes - 1, 1, 0}});
}

static inline void about_to_write(struct weft_session *session, const void *start, int64_t bytes) {
  touch(session, (struct call){{[READ_LO] = 1, 0, address(start), address(start) + bytes - 1}});
}

static inline bool all_are(const byte *bytes, size_t count, byte value) {
  for (size_t i = 0; i < count; i++)
    if (bytes[i] != value) return false;
  return true;
}

static _Thread_local uint64_t seed = 1;

static inline uint64_t random_bits(void) { // SplitMix64
  uint64_t z = seed += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static inline int64_t below(int64_t limit) { return (int64_t)(random_bits() % (uint64_t)limit); }

struct test {
  const char *name;
  void (*run)(void);
};

// Runs the test that the first argument names. With none, it lists those that need no special setting.
static inline int run_test(const struct test *tests, size_t count, char **argv) {
  for (size_t i = 0; i < count; i++) {
    if (!argv[1] && tests[i].name[0] != '+') puts(tests[i].name);
    if (!argv[1] || strcmp(argv[1], tests[i].name) != 0) continue;
    weft_rt_gpu_start();
    tests[i].run();
    return 0;
  }
  return argv[1] != NULL;
}
