#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>

void table(long *out, int rows, int columns, double scale, int bias, bool negate);
long workers(void);
extern int marks[1000];

int main(void) {
  static const int shapes[][2] = {{1, 1}, {1, 500}, {500, 1}, {3, 70}, {130, 257}};
  for (int s = 0; s < 5; s++) {
    int rows = shapes[s][0], columns = shapes[s][1];
    long *out = calloc(rows * columns + 1, sizeof *out);
    table(out, rows, columns, 1000, 5, true);
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) assert(out[i * columns + j] == -(i * 1000 + 5 + j));
    assert(out[rows * columns] == 0);
    free(out);
  }
  for (int k = 0; k < 1000; k++) assert(marks[k] == 5);
  assert(workers() == atoi(getenv("EXPECTED_WORKERS")));
}
