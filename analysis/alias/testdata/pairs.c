// Each function is named for how its last two stores of numbers relate: disjoint (always), no (at
// one moment), may, must.
#include <stdlib.h>

struct point { int x, y; double *data; };
struct line { struct point from, to; };
struct other { int x; };
union pun { int i; float f; };
int *unknown(int *);
int one, two;
static int hidden, lent, *a, *b;
static void borrow(int *p) { *p = 0; }
void setup(void) { a = malloc(8), b = malloc(8); borrow(&lent); }

void disjoint_globals(void) { one = 1; two = 2; }
void may_param_global(int *p) { *p = 1; one = 2; }
void disjoint_param_hidden(int *p) { *p = 1; hidden = 2; }
void may_param_lent(int *p) { *p = 1; lent = 2; }
void disjoint_loaded_lent(int **p) { **p = 1; lent = 2; }
void may_params(int *p, int *q) { *p = 1; *q = 2; }
void disjoint_restrict(int *restrict p, int *q) { *p = 1; *q = 2; }
void may_restrict_returned(int *restrict p) { *p = 1; *unknown(p) = 2; }
void disjoint_local(int i) { int v[4]; v[i] = 1; *unknown(0) = 2; }
void may_local_escaped(int i) { int v[4]; v[i] = 1; *unknown(v) = 2; }
void may_local_through_integer(int i) { int v[4]; v[i] = 1; *(int *)((long)v + 4) = 2; }
void may_local_through_memory(int i, int **p) { int v[4]; p[0] = v; v[i] = 1; *p[i] = 2; }
void disjoint_allocations(int i) { int *p = malloc(8), *q = malloc(8); unknown(p); p[i] = 1; q[i] = 2; }
void disjoint_aligned(int *q) { void *p; posix_memalign(&p, 64, 8); *(int *)p = 1; *q = 2; }
void may_aligned_escaped(void) { void *p; posix_memalign(&p, 64, 8); *(int *)p = 1; *unknown(p) = 2; }
void disjoint_choice(int c) { *(c ? &one : &two) = 1; hidden = 2; }
void may_choice(int c) { *(c ? &one : &hidden) = 1; hidden = 2; }
void disjoint_owners(int i) { a[i] = 1; b[i] = 2; }
void may_one_owner(int i) { a[i] = 1; a[0] = 2; }
void may_owner_param(int *p) { *a = 1; *p = 2; }
void no_neighbours(int *p, long i) { p[i] = 1; (p + i)[1] = 2; }
void must_same(int *p, long i) { p[i] = 1; p[i] = 2; }
void may_part(int *p) { *p = 1; ((char *)p)[3] = 2; }
void no_types(int *p, float *q) { *p = 1; *q = 2; }
int declared[9];
void disjoint_declared(float *q, int i) { declared[i] = 1; *q = 2; }
union pun either[9];
void no_declared_union(float *q, int i) { *(int *)&either[i] = 1; *q = 2; }
void may_char(int *p, char *q) { *p = 1; *q = 2; }
void may_union(union pun *p, union pun *q) { p->i = 1; q->f = 2; }
void disjoint_fields(struct point *p, struct point *q) { p->x = 1; q->y = 2; }
void no_structs(struct point *p, struct other *q) { p->x = 1; q->x = 2; }
void may_field_scalar(struct point *p, int *q) { p->y = 1; *q = 2; }
void may_nested(struct line *p, struct point *q) { p->to.y = 1; q->y = 2; }
void disjoint_nested(struct line *p, struct point *q) { p->to.y = 1; q->x = 2; }
static int *left, *right;
void may_twin_owners(int i) { int *p = malloc(8 * i); left = p; right = p + i; left[i] = 1; right[0] = 2; }
void disjoint_twin_and_owner(int i) { right[i] = 1; a[i] = 2; }
