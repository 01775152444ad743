/* Nests whose checks come before them: the boxes have exact edges, and pointers that a loop changes are followed. */
#include <cilk/cilk.h>

enum { N = 16 };
double cells[N][N], other[2][N], *rows[N], *cursor;
int bounds[2] = {4, 0};

__attribute__((noinline)) static void block(int first, int height, unsigned width) {
  for (int i = first; i < first + height; i++)
    for (unsigned j = 0; j < width; j += 2)
      rows[i][j] += 1; // race
}

__attribute__((noinline)) static void triangle(double (*m)[N], int n) {
  for (int i = 0; i < n; i++)
    for (int j = i - 1; j >= 0; j--)
      m[i][j] = 1;
}

__attribute__((noinline)) static void wander(double **at) {
  for (int i = 0; i < 4; i++) {
    cursor[i] = 1; // race
    *at = other[1];
  }
}

__attribute__((noinline)) static void shrink(int *values) {
  for (int i = 0; i < bounds[0]; i++) values[i] = 1;
}

int main(void) {
  for (int i = 0; i < N; i++) rows[i] = cells[i];
  cilk_spawn block(2, 3, 5);
  cilk_spawn block(0, N, 0);
  cells[1][0] = cells[5][0] = cells[2][1] = cells[4][6] = 0;
  cells[4][4] = 0; // race
  cilk_sync;

  cilk_spawn triangle(cells, N);
  for (int i = 0; i < N; i++) cells[i][i] = 2;

  cursor = other[0];
  cilk_spawn wander(&cursor);
  other[0][3] = 0;
  other[1][3] = 0; // race

  cilk_spawn shrink(bounds);
  bounds[1] = 0;
}
