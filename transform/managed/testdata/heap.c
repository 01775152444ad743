// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"

// CHECK: @heap = {{.*}} { ptr @weft_rt_managed_malloc, ptr @weft_rt_managed_free }
static struct { void *(*get)(size_t); void (*put)(void *); } heap = {malloc, free};

struct node { struct node *next; int count; double *values; };

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void family(int n) {
  int *a = malloc(n * sizeof *a);     // REMARK: moved the result of 'malloc'
  int *b = calloc(n, sizeof *b);      // REMARK: moved the result of 'calloc'
  int *c = aligned_alloc(256, 256);   // REMARK: moved the result of 'aligned_alloc'
  int *d = heap.get(n * sizeof *d);
  void *e;
  posix_memalign(&e, 64, 64);         // REMARK: moved the result of 'posix_memalign'
  int *f = e;
  KERNEL(for (int i = 0; i < n; i++) a[i] = c[i] = d[i] = f[i] = b[i] - i); // REMARK: 0 unmarked
  a = realloc(a, 2 * n * sizeof *a);  // REMARK: moved the result of 'realloc'
  qsort(a, n, sizeof *a, by_value);
  sscanf("7", "%d", b);
  fread(a, sizeof *a, 1, fmemopen("data", 4, "r"));
  fwrite(a, sizeof *a, 1, stdout);
  KERNEL(memcpy(a + n, a, n * sizeof *a); __atomic_fetch_add(b, 1, __ATOMIC_RELAXED)); // REMARK: 0 unmarked
  printf("%d %d %d %d %d\n", a[n], b[0], c[1], d[2], f[3]);
  free(a), free(b), free(c), heap.put(d), free(f);
}

static void list(int n) {
  struct node *head = NULL;
  for (int i = 0; i < n; i++) {
    struct node *new = malloc(sizeof *new);
    *new = (struct node){head, opaque(1), calloc(1, sizeof(double))};
    head = new;
  }
  KERNEL(for (struct node *at = head; at; at = at->next) at->values[0] += at->count); // REMARK: 0 unmarked
  printf("%g\n", head->next->values[0]);
}

// A pointer from libc in one field does not keep the others on the host.
static void fields(void) {
  struct { int *own, *libc; } *s = malloc(sizeof *s);
  s->own = calloc(1, sizeof(int)); // REMARK: moved the result of 'calloc'
  s->libc = libc_pointer();
  KERNEL(*s->own = 1);  // REMARK: 0 unmarked
  KERNEL(*s->libc = 1); // REMARK: 1 unmarked
  printf("%d\n", *s->own);
}

static void given_away(void) {
  char *line = malloc(1); // MISSED: code outside the module may free it
  size_t size = 1;
  getline(&line, &size, fmemopen("a long line\n", 12, "r"));
  char *text = line;
  KERNEL(text[0] = 'A'); // REMARK: 1 unmarked
  puts(text);
  free(text);

  char *first = malloc(1);        // MISSED: code outside the module may free it
  libc_free(realloc(first, 100)); // MISSED: code outside the module may free it
}

int main(void) {
  family(opaque(8));
  list(opaque(3));
  fields();
  given_away();
}
