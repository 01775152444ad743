/* The library's functions touch just the bytes that they must. */
#include <cilk/cilk.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char a[16] = "abc", b[16] = "abd", c[16] = "ab", d[16], e[16] = "xyz", f[16] = "hello";
int numbers[4] = {3, 1, 2, 0};
static _Thread_local int own;
static volatile size_t sink;

static int order(const void *x, const void *y) { return *(int *)x - *(int *)y; } // race
static void touch(int *p) { *p = 1; }

static int add(int n, ...) {
  va_list list;
  int sum = 0;
  va_start(list, n);
  while (n--) sum += va_arg(list, int);
  va_end(list);
  return sum;
}

static void library(void) {
  sink = strlen(a); // race
  sink = strcmp(b, "aa");
  strcat(c, "c"); // race
  snprintf(d, 4, "%d", numbers[3] + 12345); // race
  printf("%d %s\n", 1, e); // race
  sink = strchr(f, 'e') - f;
  qsort(numbers, 3, sizeof(int), order); // race
}

int main(void) {
  cilk_spawn library();
  a[4] = b[2] = c[4] = d[4] = e[4] = f[2] = 'q';
  a[3] = 0; // race
  c[3] = 0; // race
  d[3] = 0; // race
  e[3] = 0; // race
  numbers[2] = 0; // race
  cilk_sync;
  cilk_for (int i = 0; i < 4; i++) {
    int scratch[64];
    for (int j = 0; j < 64; j++) touch(&scratch[j]);
    errno = 0;
    touch(&own);
    own = add(9, 1, 2, 3, 4, 5, 6, 7, 8, i);
  }
}
