// Each array could be split but for one line.
// PASSES: promote,heap-sra
// OPTIONS: no-cost-model
// CHECK-NOT: .column
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct T { double x; long y; union { float f; int i; } u; int z; struct T *next; } T;
int order(const void *, const void *);
void keep(T **);
T outside[9], *visible;
jmp_buf back;

#define CASE(name) static T *name; double name##_case(long n, long i)
#define MAKE(a) (a = malloc(n * sizeof(T)), a[i].x = 1, a[i].y = 2)

CASE(sorted) {
  MAKE(sorted);
  qsort(sorted, n, sizeof(T), order); // MISSED: 'sorted' not split: it is passed to 'qsort' on line 22
  return sorted[i].x;
}
CASE(written) {
  MAKE(written);
  fwrite(written, sizeof(T), n, stdout); // MISSED: it is passed to 'fwrite'
  return written[i].x;
}
CASE(bytes) {
  MAKE(bytes);
  return ((char *)bytes)[i]; // MISSED: it is addressed as bytes
}
CASE(byte) {
  MAKE(byte);
  return ((char *)&byte[i].x)[3]; // MISSED: accessed as bytes or through a union
}
CASE(punned) {
  MAKE(punned);
  punned[i].u.f = 1; // MISSED: accessed as bytes or through a union
  return punned[n - 1].u.i;
}
CASE(shaky) {
  MAKE(shaky);
  return *(volatile double *)&shaky[i].x; // MISSED: volatile or atomic
}
CASE(atomic) {
  MAKE(atomic);
  return __atomic_fetch_add(&atomic[i].y, 1, __ATOMIC_RELAXED); // MISSED: volatile or atomic
}
CASE(linked) {
  MAKE(linked);
  linked[i].next = &linked[i + 1]; // MISSED: its address escapes to memory
  return linked[i].x;
}
CASE(number) {
  MAKE(number);
  return number[i].x + (uintptr_t)number % 64; // MISSED: its address is used as a number
}
CASE(mixed) {
  MAKE(mixed);
  return (n > 5 ? mixed : outside)[i].x; // MISSED: mixed with a pointer to other memory
}
CASE(loaded) {
  loaded = malloc(n * sizeof(T));
  memcpy(loaded, outside, n * sizeof(T)); // MISSED: many elements are copied to or from other memory
  return loaded[i].x;
}
CASE(lent) {
  MAKE(lent);
  keep(&lent); // MISSED: the address of 'lent', which holds it, is taken
  return lent[i].x;
}
CASE(straddled) {
  MAKE(straddled);
  return *(long double *)&straddled[i].next; // MISSED: does not fit its fields
}
CASE(moved) {
  MAKE(moved);
  T *larger = realloc(moved, 2 * n * sizeof(T));
  if (larger != moved) moved = larger; // MISSED: tested for having been moved by 'realloc'
  return moved[i].x;
}
CASE(jumpy) {
  MAKE(jumpy); // MISSED: such as setjmp
  return setjmp(back) ? jumpy[i].x : 0;
}
double external(long n, long i) {
  MAKE(visible); // MISSED: make it static, or use -fweft-whole-program
  return visible[i].x;
}
double exported(T *p) { return p->x; }
CASE(passed) {
  MAKE(passed);
  return exported(passed + i); // MISSED: other files can call 'exported'
}
static double callback(T *p) { return p->x; }
double (*pointer)(T *) = callback;
CASE(called) {
  MAKE(called);
  return callback(called + i); // MISSED: 'callback', whose signature cannot change
}
