// PASSES: promote
#include <stdio.h>
#include <string.h>

struct csr { int n; const int *cols; double scale; };
struct pair { int a, b; };
struct vec { float x, y, z; };

// CHECK-LABEL: @copy_in(
// CHECK-NOT: alloca
// CHECK: load i32, ptr %p, align 8, !tbaa
// CHECK: load ptr, ptr {{.*}}, align 8, !tbaa
// CHECK-NOT: memcpy
double copy_in(const struct csr *p) {
  struct csr a = *p, b = a, *q = &b;
  return q->cols[q->n] * q->scale;
}

// CHECK-LABEL: @swap(
// CHECK-NOT: alloca
struct pair swap(struct pair p) { return (struct pair){p.b, p.a}; }

// CHECK-LABEL: @turn(
// CHECK-NOT: alloca
struct vec turn(struct vec v) {
  struct vec r = {v.y, v.z, v.x};
  return r;
}

// CHECK-LABEL: @filled(
// CHECK-NOT: {{alloca|memset}}
long filled(void) {
  struct csr zero = {0};
  struct { short s; float f; long l; } ones;
  memset(&ones, 0x41, sizeof ones);
  return zero.n + !zero.cols + ones.s + (long)ones.f + ones.l;
}

// The padding of one member is the data of the other.
union either { struct { char c; long l; } padded; char text[16]; };

// CHECK-LABEL: @copy_union(
// CHECK-NOT: alloca
void copy_union(union either *to, const union either *from) {
  union either u = *from;
  u.padded.c++;
  *to = u;
}

// CHECK-LABEL: @pun(
// CHECK-NOT: alloca
unsigned pun(double d) {
  union { double d; unsigned half[2]; unsigned char bytes[8]; } u = {d};
  u.bytes[5] = 9;
  return u.half[1] + (unsigned)u.d;
}

// CHECK-LABEL: @declines(
int declines(int i, const char *text) {
  int indexed[2] = {1, 2};    // CHECK: %indexed = alloca
  struct pair lent = {3, 4};  // CHECK: %lent = alloca
  char overlapping[4] = "ab"; // CHECK: %overlapping = alloca
  char some[8];               // CHECK: %some = alloca
  char large[1024] = {0};     // CHECK: %large = alloca
  sscanf("5", "%d", &lent.b);
  memmove(overlapping + 1, overlapping, 2);
  memcpy(some, text, i);
  return indexed[i] + lent.a + lent.b + overlapping[2] + some[0] + large[3];
}

int main(void) {
  int cols[] = {4, 5};
  struct csr m = {1, cols, 0.5};
  struct pair p = swap((struct pair){-1, 2});
  struct vec v = turn((struct vec){1, 2, 3});
  union either from = {.text = "all sixteen byt"}, to;
  copy_union(&to, &from);
  printf("%g %d %d %g %g %g\n", copy_in(&m), p.a, p.b, v.x, v.y, v.z);
  printf("%ld %s %u %d\n", filled(), to.text, pun(1234.5), declines(1, "x"));
}
