// A cilk_for over an array of reducers gives each iteration its strand's view, or its updates would be out of order.
#include <cilk/cilk.h>

#include "trace.h"

int main() {
  trace row[3], grid[2][2];
  for (map &view : row) map_identity(&view);
  for (auto &line : grid)
    for (map &view : line) map_identity(&view);
  cilk_for (int i = 0; i < N / 4; i++) {
    cilk_for (auto &element : row) note(&element, i);
    cilk_for (map &view : row) note(&view, i + 1);
    cilk_for (trace &reducer : row) note(&reducer, i + 2);
    cilk_for (auto &line : grid) note(&line[1], i);
  }
  printf("%u %u %u %u\n", row[0].shift, row[2].shift, grid[0][1].shift, grid[1][1].shift);
}
