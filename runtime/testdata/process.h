// What the test programs share that look at the process from outside.
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

// Returns a number of /proc/self/status, without allocating.
static inline long status_of(const char *name) {
  char text[4096] = {0};
  int fd = open("/proc/self/status", O_RDONLY);
  CHECK(read(fd, text, sizeof text - 1) > 0 && !close(fd));
  return atol(strstr(text, name) + strlen(name));
}

static inline int thread_count(void) { return (int)status_of("Threads:"); }
static inline long address_space(void) { return status_of("VmSize:") << 10; }

static inline void nothing(uint64_t i) { (void)i; }

struct check {
  const char *name;
  void (*run)(void);
};

// Runs the check that the program's argument names, in a list that ends with zeros.
static inline int run_named(const struct check *checks, char **argv) {
  while (checks->name && strcmp(checks->name, argv[1]) != 0) checks++;
  CHECK(checks->name);
  checks->run();
  return 0;
}
