#include <cstdlib>

long allocations;

void *operator new(std::size_t bytes) { return allocations++, std::malloc(bytes); }
void operator delete(void *p) noexcept { std::free(p); }
void operator delete(void *p, std::size_t) noexcept { std::free(p); }
