// Replaces the operators for containers.cpp, which cannot see that.
#include <cstdio>
#include <cstdlib>
#include <new>

static struct Count {
  long live, made;
  ~Count() { printf("%s, %ld live\n", made > 20 ? "counted" : "missed", live); }
} count;

void *operator new(size_t bytes) {
  void *memory = malloc(bytes);
  if (!memory) throw std::bad_alloc();
  count.live++, count.made++;
  return memory;
}

void operator delete(void *memory) noexcept { count.live -= memory != nullptr, free(memory); }
