// Runs leaves that have barriers, and prints a hash of what they leave. With REFERENCE there is no graph:
// each instance is a coroutine, and they take turns from barrier to barrier.
#include <stdio.h>
#include <string.h>

enum { BLOCKS = 3, MOST = 12 };

// `own` is a one-to-one input, and `lane` numbers the `lanes` instances of a two-dimensional leaf.
#define KERNEL(name) \
  static void name(unsigned *out, size_t bytes, unsigned *shared, size_t shared_bytes, unsigned k, unsigned own)
#define lane ((unsigned)(Y * WIDTH + X))
#define lanes ((unsigned)(WIDTH * 2))

static unsigned results[BLOCKS * MOST];

static void report(const char *name, unsigned last) {
  unsigned hash = last;
  for (int i = 0; i < BLOCKS * MOST; i++) hash = hash * 31 + results[i];
  memset(results, 0, sizeof results);
  printf("%s %u\n", name, hash);
}

#ifdef REFERENCE
#include <ucontext.h>

static struct { ucontext_t context; char stack[1 << 16]; int done; unsigned result; } instances[MOST];
static ucontext_t scheduler;
static long current, WIDTH, BLOCK;
static unsigned scratch[MOST], parameter;
static void (*kernel)(unsigned *, size_t, unsigned *, size_t, unsigned, unsigned);

#define X (current % WIDTH)
#define Y (current / WIDTH)
#define BARRIER() swapcontext(&instances[current].context, &scheduler)
#define RETURN(value) return (void)(instances[current].result = (value))

static void start(void) {
  kernel(results, sizeof results, scratch, sizeof scratch, parameter, lane * 7);
  instances[current].done = 1;
}

static void run_block(void) {
  for (current = 0; current < lanes; current++) {
    ucontext_t *context = &instances[current].context;
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = instances[current].stack, .ss_size = sizeof instances[current].stack};
    context->uc_link = &scheduler;
    makecontext(context, start, 0);
    instances[current].done = scratch[current] = 0;
  }
  for (int ran = 1; ran;)
    for (current = ran = 0; current < lanes; current++)
      if (!instances[current].done) ran = 1, swapcontext(&scheduler, &instances[current].context);
}

#define GRAPH(name)
#define RUN(name, width, k)                                                                 \
  for (kernel = name, WIDTH = width, parameter = k, BLOCK = 0; BLOCK < BLOCKS; BLOCK++) run_block(); \
  report(#name, instances[lanes - 1].result)

#else
#include <hpvm.h>

#define X __hpvm__getNodeInstanceID_x(__hpvm__getNode())
#define Y __hpvm__getNodeInstanceID_y(__hpvm__getNode())
#define WIDTH __hpvm__getNumNodeInstances_x(__hpvm__getNode())
#define BLOCK __hpvm__getNodeInstanceID_x(__hpvm__getParentNode(__hpvm__getNode()))
#define BARRIER() __hpvm__barrier()
#define RETURN(value) return __hpvm__return(1, (unsigned)(value))

static void allocate(void) { __hpvm__return(2, memset(__hpvm__malloc(MOST * 4), 0, MOST * 4), (size_t)MOST * 4); }
static void number(void) { __hpvm__return(1, lane * 7); }

#define GRAPH(name)                                                                                 \
  static void name##_block(unsigned *out, size_t bytes, unsigned k, size_t width) {                 \
    void *memory = __hpvm__createNodeND(0, allocate), *before = __hpvm__createNodeND(2, number, width, 2); \
    void *leaf = __hpvm__createNodeND(2, name, width, 2);                                           \
    __hpvm__bindIn(leaf, 0, 0, 0), __hpvm__bindIn(leaf, 1, 1, 0), __hpvm__bindIn(leaf, 2, 4, 0);    \
    __hpvm__edge(memory, leaf, 1, 0, 2, 0), __hpvm__edge(memory, leaf, 1, 1, 3, 0);                 \
    __hpvm__edge(before, leaf, 0, 0, 5, 0), __hpvm__bindOut(leaf, 0, 0, 0);                         \
  }                                                                                                 \
  static void name##_root(unsigned *out, size_t bytes, unsigned k, size_t width) {                  \
    void *blocks = __hpvm__createNodeND(1, name##_block, BLOCKS);                                   \
    __hpvm__bindIn(blocks, 0, 0, 0), __hpvm__bindIn(blocks, 1, 1, 0), __hpvm__bindIn(blocks, 2, 2, 0); \
    __hpvm__bindIn(blocks, 3, 3, 0), __hpvm__bindOut(blocks, 0, 0, 0);                              \
  }

static struct __attribute__((packed)) arguments { unsigned *out; size_t bytes; unsigned k; size_t width; unsigned last; } args;

#define RUN(name, width, k)                                        \
  args = (struct arguments){results, sizeof results, k, width, 0}; \
  __hpvm__wait(__hpvm__launch(0, name##_root, &args));             \
  report(#name, args.last)

#endif
