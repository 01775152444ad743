// Reducers that are born in stolen strands: in parameters, in results, and in flexible array members.
#include <cilk/cilk.h>
#include <stdio.h>
#include <stdlib.h>

static void zero(void *view) { *(long *)view = 0; }
static void plus(void *left, void *right) { *(long *)left += *(long *)right; }
typedef long cilk_reducer(zero, plus) counter;

struct tiny { counter sum; };
struct small { long id; counter sum; };
struct large { long a, b, c; counter sum; };
struct flexible { counter total; int n; counter bins[]; };
struct old { int n; counter bins[1]; };
struct rows { char n; struct small row[]; };

#define COUNT(reducer) cilk_for (int i = 0; i < 20; i++) reducer += i

static long take_tiny(struct tiny s) { COUNT(s.sum); return s.sum; }
static long take_small(struct small s) { COUNT(s.sum); return s.sum; }
static long take_large(struct large s) { COUNT(s.sum); return s.sum; }
static struct small make_small(void) { struct small s = {1, 5}; COUNT(s.sum); s.id = s.sum; return s; }
static struct large make_large(void) { struct large s = {1, 2, 3, 5}; COUNT(s.sum); s.a = s.sum; return s; }
static struct flexible *make_flexible(int n) { return calloc(1, sizeof(struct flexible) + n * sizeof(counter)); }

enum { CASES = 9, STRANDS = 16 };
static long results[STRANDS][CASES];

static void run(long *out) {
  out[0] = take_tiny((struct tiny){7});
  out[1] = take_small((struct small){1, 7});
  out[2] = take_large((struct large){1, 2, 3, 7});
  out[3] = make_small().id;
  out[4] = make_large().a;

  struct flexible *f = make_flexible(4);
  COUNT(f->bins[i & 3]);
  COUNT(f->total);
  out[5] = f->bins[0] + 2 * f->bins[3], out[6] = f->total;
  free(f);

  struct old *o = calloc(1, sizeof *o + 3 * sizeof(counter));
  COUNT(o->bins[i & 3]);
  for (int i = 0; i < 4; i++) out[7] += i * o->bins[i];
  free(o);

  struct rows *r = calloc(1, sizeof *r + 4 * sizeof(struct small));
  COUNT(r->row[i & 3].sum);
  out[8] = r->row[3].sum;
  free(r);
}

int main(void) {
  cilk_for (int s = 0; s < STRANDS; s++) run(results[s]);
  for (int s = 0; s < STRANDS; s++)
    for (int c = 0; c < CASES; c++) printf("%ld%c", results[s][c], c == CASES - 1 ? '\n' : ' ');
}
