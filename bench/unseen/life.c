// Conway's Game of Life on a torus, with a census of each generation.
#include "../kernels/kernel.h"

typedef struct {
  int rows, cols;
  unsigned char *cells;
} Board;

static int live_neighbours(const Board *b, int r, int c) {
  int n = 0;
  for (int dr = -1; dr <= 1; dr++)
    for (int dc = -1; dc <= 1; dc++)
      if (dr != 0 || dc != 0) n += b->cells[(r + dr + b->rows) % b->rows * b->cols + (c + dc + b->cols) % b->cols];
  return n;
}

int evolve(const Board *now, Board *next) {
  int population = 0;
  for (int r = 0; r < now->rows; r++)
    for (int c = 0; c < now->cols; c++) {
      int n = live_neighbours(now, r, c);
      int alive = n == 3 || (n == 2 && now->cells[r * now->cols + c]);
      next->cells[r * now->cols + c] = alive;
      population += alive;
    }
  return population;
}

int main(int argc, char **argv) {
  int rows = SIZE(37, 700), cols = SIZE(53, 900), generations = SIZE(11, 76);
  Board now = {rows, cols, malloc(rows * cols)}, next = {rows, cols, malloc(rows * cols)};
  if (!now.cells || !next.cells) return 1;
  for (int i = 0; i < rows * cols; i++) now.cells[i] = uniform() < 0.35;

  for (int g = 0; g < generations; g++) {
    int population = evolve(&now, &next);
    if (g % 25 == 0) printf("generation %d population %d\n", g, population);
    Board old = now;
    now = next;
    next = old;
  }

  print_hash("board", now.cells, rows * cols);
}
