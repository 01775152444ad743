/* Computations whose parallelism is known. */
#include <cilk/cilk.h>
#include <cilk/cilkscale.h>

static int cells[1 << 20];

static void leaf(void) {
  for (volatile int i = 0; i < 20000; i++) {
  }
}

static void serial(void) { leaf(), leaf(); }

static void beside(void) {
  cilk_spawn serial();
  leaf();
}

static void split(int depth) {
  if (depth == 0) {
    leaf();
    return;
  }
  cilk_spawn split(depth - 1);
  split(depth - 1);
}

static void tree(void) { split(5); }
static void loop(void) { cilk_for (int i = 0; i < 20; i++) leaf(); }

static void grain(void) {
#pragma cilk grainsize 4
  cilk_for (int i = 0; i < 20; i++) leaf();
}

static void nest(void) { cilk_for (int i = 0; i < 3; i++) cilk_for (int j = 0; j < 4; j++) leaf(); }
static void fine(void) { cilk_for (int i = 0; i < 1 << 20; i++) cells[i] = i; }

static void measure(void (*part)(void), const char *tag) {
  wsp_t start = wsp_getworkspan();
  part();
  wsp_dump(wsp_add(wsp_zero(), wsp_sub(wsp_getworkspan(), start)), tag);
}

int main(void) {
  measure(serial, "serial");
  measure(beside, "beside");
  measure(tree, "tree");
  measure(loop, "loop");
  measure(grain, "grain");
  measure(nest, "nest");
  measure(fine, "fine");
  return cells[7] != 7;
}
