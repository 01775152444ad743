// Each function has an array that would come out wrong if one of its uses were overlooked.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

static volatile long count = 100, three = 3;

struct point { double x, y; };
struct item { long key; char name[16]; double weight; };
static struct quad { long id; struct point corners[4]; } *quads;

APART void make_quads(long n) {
  quads = calloc(n, sizeof *quads);
  for (long i = 0; i < n; i++) quads[i].id = i;
}

// Several elements of one array are copied to a field of another, which has been split before.
APART void fill_quads(long n) {
  struct point *p = malloc(4 * n * sizeof *p);
  for (long i = 0; i < 4 * n; i++) p[i].x = i, p[i].y = -i;
  for (long i = 0; i < n; i++) memcpy(quads[i].corners, p + 4 * i, sizeof quads->corners);
  printf("%g\n", p[three].x);
  free(p);
}

APART void null_span(long n) {
  struct item *a = calloc(n, sizeof *a);
  for (long i = 0; i < n; i++) a[i].key = i, a[i].weight = i;
  for (long i = 2; i < n / 20; i++) {
    char *begin = NULL, *end = NULL;
    if (i == three) begin = a[i].name, end = begin + 4;
    printf("%ld %d\n", (long)((uintptr_t)end - (uintptr_t)begin), begin < end);
  }
  printf("%ld %g\n", a[three].key, a[three].weight);
  free(a);
}

APART void one_based(long n) {
  struct item *room = malloc(n * sizeof *room), *a = room + 1;
  for (long i = 0; i < n - 1; i++) a[i].key = i, a[i].weight = i;
  struct item *kept = a + 3, *b = (struct item *)realloc(a - 1, n / 2 * sizeof *a) + 1;
  if (b != a) kept = b + 3;
  kept->weight = -1;
  printf("%ld %g\n", b[three].key, b[three].weight);
  free(b - 1);
}

APART void header_with_room(long n) {
  struct header { long length; unsigned char data[8]; } *h = malloc(sizeof *h + n * sizeof(struct point));
  struct pair { long first, second; } *pairs = (struct pair *)h->data;
  h->length = n * sizeof *pairs;
  for (long i = 0; i < h->length; i++) h->data[i] = i;
  printf("%lx %lx\n", pairs[three].first, pairs[three].second);
  free(h);
}

int main(void) {
  make_quads(count);
  fill_quads(count);
  printf("%ld %g %g\n", quads[5].id, quads[7].corners[three].x, quads[9].corners[three].y);
  null_span(count);
  one_based(count);
  header_with_room(count);
}
