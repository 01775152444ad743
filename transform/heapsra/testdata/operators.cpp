// operator new keeps its size, and aligned_alloc a multiple of its alignment.
// PASSES: promote,simplify,cfg,heap-sra,dce
#include <cstdlib>
#include <new>

struct Wide { double x, v, rest[6]; };
struct Flat { double a, b, c, d, e, f, g, h; };
struct Guard { ~Guard(); };

#define HOT(p) \
  for (int step = 0; step < 99; step++) \
    for (long i = 0; i < n; i++) p[i].x += p[i].v

// CHECK-LABEL: @invoked(
// CHECK-NOT: icmp uge
// CHECK: invoke {{.*}}@_Znam(
extern "C" double invoked(long n) {
  Guard guard;
  Wide *p = new Wide[n](); // REMARK: 'p' split
  HOT(p);
  return p[n / 2].x + p[1].rest[n];
}

// CHECK-LABEL: @aligned(
// CHECK: icmp uge
// CHECK: and i64 {{.*}}, 4095
// CHECK: @aligned_alloc(i64 {{.*}}4096
extern "C" double aligned(long n) {
  Wide *p = (Wide *)aligned_alloc(4096, n * sizeof(Wide)); // REMARK: 'p' split
  HOT(p);
  return p[n / 2].x + p[1].rest[n];
}

// A direct call is not the language's to change: the program may know what its own operator new returns.
// CHECK-LABEL: @direct(
// CHECK: getelementptr {{.*}}%struct.Wide
extern "C" double direct(long n) {
  Wide *p = (Wide *)operator new(n * sizeof(Wide));
  HOT(p);
  return p[n / 2].x;
}

extern "C" double with_header(long n) {
  Wide *p = (Wide *)new char[n * sizeof(Wide) + 8]; // MISSED: its block holds more than its elements
  HOT(p);
  return p[n / 2].x;
}

#define BUMP(field) for (long i = 0; i < n; i++) p[i].field += step

extern "C" double many_columns(long n) {
  Flat *p = new Flat[n]();
  for (int step = 0; step < 99; step++) {
    BUMP(a); BUMP(b); BUMP(c); BUMP(d); BUMP(e); BUMP(f); BUMP(g); BUMP(h);
  }
  double sum = 0;
  for (long i = 0; i < n; i++) sum += p[i].a + p[i].b + p[i].c + p[i].d + p[i].e + p[i].f + p[i].g; // MISSED: so many columns
  return sum;
}
