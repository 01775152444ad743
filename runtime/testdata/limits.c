// Where memory is limited, or will be, a long loop still has workers, and nothing of them outlasts it.
#include "process.h"

#include <pthread.h>
#include <sys/resource.h>

const char weft_rt_sets_memory_limit;

static pthread_t caller;
static atomic_bool helped;

// Lasts until another thread joins in, or for as many iterations as there are.
static void dawdle(void *allocates, uint64_t lo, uint64_t hi) {
  for (; lo < hi && !helped; lo++) {
    void *volatile block = allocates ? malloc(100) : NULL;
    if (block) free(block);
    if (!pthread_equal(pthread_self(), caller)) helped = true;
    usleep(100);
  }
}

static void check_no_trace(bool allocates) {
  caller = pthread_self();
  free(strdup("the heap exists"));
  long before = address_space();
  for (int round = 0; round < 3; round++) {
    helped = false;
    char *scratch = weft_rt_scratch(4 * MIB);
    CHECK(scratch);
    if (allocates)
      parallel_for(dawdle, scratch, 50, 1 | WEFT_LOOP_ALLOCATES);
    else
      parallel_for(dawdle, NULL, 100000, 1);
    weft_rt_release(scratch);
    CHECK(helped == !allocates && address_space() < before + MIB / 2);
  }
}

static void under(int resource, bool allocates) {
  CHECK(!setrlimit(resource, &(struct rlimit){1000 * MIB, 1000 * MIB}));
  check_no_trace(allocates);
}

static void limit_address_space(void) { under(RLIMIT_AS, false); }
static void limit_data(void) { under(RLIMIT_DATA, false); }
static void allocating(void) { under(RLIMIT_AS, true); }
static void later(void) { check_no_trace(false); }

// To map its scratch memory each time would cost a small nest more than it gains.
static void small_blocks(void) {
  for (int round = 0; round < 3; round++) {
    for (size_t size = 20000; size <= 80000; size *= 2) {
      char *block = weft_rt_scratch(size);
      CHECK((*block)++ == round);
      weft_rt_release(block);
    }
  }
  long before = address_space();
  char *held[20];
  for (int i = 0; i < 20; i++) CHECK(held[i] = weft_rt_scratch(100000));
  for (int i = 0; i < 20; i++) weft_rt_release(held[i]);
  CHECK(address_space() < before + MIB / 4);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  return run_named((struct check[]){{"address-space", limit_address_space},
                                    {"data", limit_data},
                                    {"later", later},
                                    {"allocating", allocating},
                                    {"small-blocks", small_blocks},
                                    {0}},
                   argv);
}
