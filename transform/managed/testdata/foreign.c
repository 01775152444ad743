// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"
#include <stdarg.h>

// Each kernel has one store through a pointer that is not managed, however much it may seem so.
static _Thread_local int own[4]; // MISSED: each thread has its own
int visible[4];                  // MISSED: other modules can name it
int *shared;
static const int table[4] = {1, 2, 3, 4};

void exported(int *p) { KERNEL(*p = 1); } // REMARK: 1 unmarked
static int *variadic(int n, ...) {
  va_list list;
  va_start(list, n);
  int *p = va_arg(list, int *);
  va_end(list);
  return p;
}
static void copy_bytes(char *to, const char *from, size_t n) { while (n--) *to++ = *from++; }
static int **box(int **p) { return *p = malloc(16), p; }
static void overwrite(int **p) { *p = libc_pointer(); }
static void (*volatile indirect)(int **) = overwrite;
struct large { int v[16]; };
static void by_value(struct large l) { KERNEL(l.v[1] = 1); } // REMARK: 1 unmarked

static void through_memory(void) {
  int *libc = libc_pointer(), **cell = malloc(8), *p;
  *cell = malloc(16);
  copy_bytes((char *)cell, (char *)&libc, sizeof libc);
  p = *cell;
  KERNEL(*p = 1); // REMARK: 1 unmarked

  volatile union { int *p; long n; } pun = {malloc(16)};
  pun.n = (long)libc_pointer();
  p = pun.p;
  KERNEL(*p = 1); // REMARK: 1 unmarked

  int *_Atomic atomic = malloc(16);
  atomic = libc_pointer();
  p = atomic;
  KERNEL(*p = 1); // REMARK: 1 unmarked

  int *called;
  indirect(box(&called));
  p = called;
  KERNEL(*p = 1); // REMARK: 1 unmarked

  int *scanned = malloc(16), *read = malloc(16);
  char text[32];
  sprintf(text, "%p", libc_pointer());
  sscanf(text, "%p", &scanned);
  p = scanned;
  KERNEL(*p = 1); // REMARK: 1 unmarked
  fread(&read, sizeof read, 1, fmemopen(&libc, sizeof libc, "r"));
  p = read;
  KERNEL(*p = 1); // REMARK: 1 unmarked
}

int main(int argc, char **argv) {
  char *name = argv[0], *copy = strdup("copy");
  KERNEL(*name = 'x'); // REMARK: 1 unmarked
  KERNEL(*copy = 'x'); // REMARK: 1 unmarked
  char *grown = realloc(copy, 64);
  KERNEL(*grown = 'x'); // REMARK: 1 unmarked
  int *p = own;
  KERNEL(*p = 1);         // REMARK: 1 unmarked
  KERNEL(visible[1] = 1); // REMARK: 1 unmarked
  p = shared = malloc(16); // MISSED: code outside the module may free it
  KERNEL(*p = 1);          // REMARK: 1 unmarked
  p = argc ? libc_pointer() : malloc(16);
  KERNEL(*p = 1); // REMARK: 1 unmarked
  p = (int *)((char *)0 + (uintptr_t)libc_pointer());
  KERNEL(*p = 1); // REMARK: 1 unmarked
  p = variadic(1, libc_pointer());
  KERNEL(*p = 1); // REMARK: 1 unmarked
  const int *row = table + argc;
  int *out = malloc(16);
  KERNEL(*out = *row);        // REMARK: 1 unmarked
  KERNEL(*out += table[argc]); // REMARK: 0 unmarked
  exported(libc_pointer());
  by_value((struct large){0});
  through_memory();
  printf("%d\n", *out);
}
