// Loops that may be left early: the exit is ruled out before the loop, or the loop runs ahead and is cut short.
// check: parallel
#include "loops.h"

#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <sys/mman.h>

static jmp_buf failed;

static void fail(const char *why, int where) {
  printf("%s at %d\n", why, where);
  longjmp(failed, 1);
}

#define TRY(call, array, count) \
  if (!setjmp(failed)) call;    \
  show(#call, array, (count) * sizeof *(array))

struct vector {
  int length;
  double *at;
};

static double element(const struct vector *v, int i) {
  if (i < 0 || i >= v->length) fail("out of range", i);
  return v->at[i];
}

KERNEL void bounds(double *out, const struct vector *v, int n) {
  for (int i = 0; i < n; i++) out[i] = sqrt(element(v, i)); // remark: runs in parallel, with run-time checks
}

KERNEL void lookup(double *out, const double *table, const int *index, int n) {
  for (int i = 0; i < n; i++) { // remark: runs in parallel, with run-time checks
    if (index[i] < 0) fail("negative", i);
    out[i] = log(table[index[i]]);
  }
}

KERNEL int search(const double *a, int n, double wanted) {
  int i;
  for (i = 0; i < n; i++) // remark: ahead of an early exit
    if (sqrt(a[i]) == wanted) break;
  return i;
}

// After the end mark come a zero, for which this never ends, and a divisor of zero.
KERNEL void orbits(int *steps, const int *start, int n) {
  for (int i = 0; i < n; i++) { // remark: ahead of
    if (start[i] < 0) break;
    int count = 1000 / (start[i] - 1);
    for (long x = start[i]; x != 1; count++) x = x % 2 ? 3 * x + 1 : x / 2;
    steps[i] = count;
  }
}

// Run in vain, this could write outside its variable.
KERNEL void tally(double *out, const int *digit, int n) {
  for (int i = 0; i < n; i++) { // missed: may be left early
    if (digit[i] < 0) break;
    double seen[4] = {0};
    seen[digit[i]] = i;
    out[i] = seen[i % 4];
  }
}

static double checked(double x) {
  assert(x >= 0);
  if (x > 1e9) fail("too large", 0);
  return x / 3;
}
static double halved(double x) { return x / 2; }
static int calls;
static double counted(double x) { return x + calls++; }
double (*const failing[])(double) = {checked, halved, counted};

KERNEL void respond(double *out, const double *a, int n, double (*f)(double)) {
  for (int i = 0; i < n; i++) out[i] = f(sqrt(a[i])); // missed: through a pointer
}

KERNEL void respond_to_rows(double *out, const double *a, int n, double (*f)(double)) {
  for (int i = 0; i < n; i++) { // remark: the calls that may fail
    double sum = 0;
    for (int j = 0; j < 50; j++) sum += a[i + j];
    out[i] = f(sum);
  }
}

static float negated(float x) { return -x; }
static float noted(float x) { return x + calls++; }
float (*const plain[])(float) = {negated, noted, sinf};

KERNEL void apply(float *out, int n, float (*f)(float)) {
  for (int i = 0; i < n; i++) out[i] = f(i); // remark: runs in parallel, with run-time checks
}

int main(void) {
  enum { PAGES = 64, PAGE = 4096 };
  int n = hide(30000), *index = ints(n), *steps = ints(n);
  double *a = doubles(n + 50), *out = doubles(n);
  TRY(bounds(out, &(struct vector){n, a}, n), out, n);
  TRY(bounds(out, &(struct vector){n / 2, a + 1}, n), out, n);

  TRY(lookup(out, a, index, n), out, n);
  TRY(lookup(out, out, index, n), out, n);
  a[n - 1] = -1, index[n / 2] = -1, index[n / 2 + 700] = n - 1, index[n - 9] = 2000000000;
  errno = 0;
  TRY(lookup(out, a, index, n), out, n);
  printf("errno %d\n", errno);
  a[n - 1] = 1;

  double *short_array = mmap(NULL, 2 * PAGES * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int length = PAGES * PAGE / sizeof(double);
  mprotect(short_array, PAGES * PAGE, PROT_READ | PROT_WRITE);
  short_array[length - 1] = 49;
  printf("%d %d\n", search(short_array, hide(2 * length), 7), search(short_array, hide(length), 8));

  for (int i = 0; i < n; i++) index[i] = i < n / 3 ? i + 2 : i == n / 3 ? -1 : i % 2;
  SHOW(orbits(steps, index, n), steps, n);
  for (int i = 0; i < n; i++) index[i] = i < n / 3 ? i % 4 : i == n / 3 ? -1 : i;
  SHOW(tally(out, index, n), out, n);

  a[n / 2] = 1e10;
  for (int f = 0; f < hide(3); f++) {
    TRY(respond(out, a, n, failing[f]), out, n);
    SHOW(apply((float *)steps, n, plain[f]), steps, n);
  }
  for (int f = hide(2); f >= 0; f--) {
    TRY(respond_to_rows(out, a, n, failing[f]), out, n);
  }
  // The jump out of the last loop has left no handler behind. The runtime would notice a call of sigaction.
  char line[256];
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status) || fclose(status);)
    if (strncmp(line, "SigCgt:", 7) == 0) printf("faults caught: %llx\n", strtoull(line + 7, NULL, 16) & 0x4c0);
}
