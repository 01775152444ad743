// A comment "NAME: ..." gives the facts about that global.
#include <stdlib.h>

void unknown(void *);
static void fill(int *p) { *p = 1; }
static int read(int *p) { return *p; }
static void *wrapper(size_t n) { return malloc(n); }

int visible;               // visible:
static int size = 3;       // size: private unpassed readonly
static int written[4];     // written: private unpassed
static int filled;         // filled: private
static int inspected;      // inspected: private readonly
static int leaked;         // leaked:
static int listed;         // listed:
int *list[] = {&listed};
static double *a, *b;      // a: private unpassed owner
static double *aligned;    // b: private unpassed owner
                           // aligned: private unpassed owner
static double *twin, *too; // twin: private unpassed owner
static double *view;       // too: private unpassed owner
                           // view: private unpassed
int run(void) {
  written[2] = size;
  fill(&filled);
  unknown(&leaked);
  a = malloc(8), b = wrapper(8);
  posix_memalign((void **)&aligned, 64, 8);
  twin = too = malloc(8);
  view = a + 1;
  free(b), b = 0;
  return read(&inspected);
}
