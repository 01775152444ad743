#include <stddef.h>
#include <sys/resource.h>
void limit_memory(size_t bytes) { setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}); }
