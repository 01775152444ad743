// Prints the number of workers, or with an argument the quota of the cgroups under that folder.
#include "../src/system/config.h"
#include "check.h"

int main(int argc, char **argv) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(!sched_setaffinity(0, sizeof one, &one));
  printf("%d\n", argc > 1 ? (int)weft_rt_quota_cpus(argv[1]) : (int)workers());
}
