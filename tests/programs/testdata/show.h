// Prints a hash of the bytes of an array.
#include <math.h>
#include <stdio.h>
#include <string.h>
static void show(const char *name, const void *data, size_t bytes) {
  unsigned long hash = 0;
  for (size_t i = 0; i < bytes; i++) hash = hash * 1000003 + ((const unsigned char *)data)[i];
  printf("%s %lx\n", name, hash);
}
#define SHOW(array) show(#array, array, sizeof array)
#define APART __attribute__((noinline))
