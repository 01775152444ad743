// PASSES: promote,heap-sra
#include <stdlib.h>

typedef struct { double a, b, c, d, e, f, g, h; } T;
#define ALL(p) ((p).a + (p).b + (p).c + (p).d + (p).e + (p).f + (p).g + (p).h)
#define EACH for (long i = 0; i < n; i++)

double together(long n) {
  T *t = calloc(n, sizeof(T)); // REMARK: become arrays of 24 + 40
  double s = 0;
  for (int r = 0; r < 99; r++) EACH s += t[i].a * t[i].c * t[i].h;
  EACH s += ALL(t[i]);
  return s;
}

double unread(long n) {
  T *t = calloc(n, sizeof(T)); // REMARK: arrays of 16, and 48 that are never read go
  double s = 0;
  EACH t[i].a = t[i].b = t[i].c = i;
  EACH s += t[i].a * t[i].c;
  return s;
}

double whole(long n) {
  T *t = calloc(n, sizeof(T)); // MISSED: its hot loops would not read much less memory
  double s = 0;
  EACH s += ALL(t[i]);
  return s;
}

// The shallower loop may well be the longer one.
double whole_at_random(long n, const int *next) {
  T *t = calloc(n, sizeof(T));
  double s = 0;
  for (int r = 0; r < 99; r++) EACH t[i].a += 1;
  EACH s += ALL(t[next[i]]); // MISSED: its elements are visited whole and at random
  return s;
}

// A random visit to two fields keeps them together, though a sweep uses only one.
double pair_at_random(long n, const int *next) {
  T *t = calloc(n, sizeof(T)); // REMARK: become arrays of 16 + 48
  double s = 0;
  for (int r = 0; r < 99; r++) {
    EACH t[i].a += 1;
    EACH s += t[next[i]].a * t[next[i]].e;
  }
  EACH s += ALL(t[i]);
  return s;
}

static void step(T *p) { p->a += p->b; }

double through_a_call(long n) {
  T *t = calloc(n, sizeof(T)); // REMARK: become arrays of 8 + 8 + 48
  double s = 0;
  for (int r = 0; r < 99; r++) EACH step(t + i);
  EACH s += ALL(t[i]);
  return s;
}

double small(void) {
  T *t = calloc(100, sizeof(T)); // MISSED: it fits in the cache
  double s = 0;
  for (int i = 0; i < 100; i++) s += t[i].a;
  return s;
}

double creeping(long n) {
  T *t = NULL;
  double s = 0;
  EACH t = realloc(t, (i + 1) * sizeof(T)), t[i].a = i; // MISSED: each time that it grows a little
  EACH s += t[i].a;
  return s;
}

double doubling(long n) {
  T *t = NULL;
  double s = 0;
  EACH {
    if ((i & (i - 1)) == 0) t = realloc(t, (2 * i + 1) * sizeof(T)); // REMARK: split
    t[i].a = i;
  }
  EACH s += t[i].a;
  return s;
}
