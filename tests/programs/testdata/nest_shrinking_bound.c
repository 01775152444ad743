// A write through a row may shrink the bound of its own loop, so the table may be shorter than the
// bound first says. The check of the rows must not read beyond it.
#include <sys/mman.h>
#include <unistd.h>

#include "loops.h"

KERNEL void shrinking(int **rows, const int *height, int width) {
  for (int i = 0; i < *height; i++) // missed: the rows of 'rows' cannot be checked
    for (int j = 0; j < width; j++) rows[i][j] = j + 2;
}

KERNEL void other_type(float **rows, const int *height, int width) {
  for (int i = 0; i < *height; i++) // remark: parallel
    for (int j = 0; j < width; j++) rows[i][j] = j + 2;
}

int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  int **table = (int **)(pages + page) - 2, *cells = ints(200), width = hide(100);
  table[0] = cells, table[1] = cells + width, cells[0] = hide(400);
  SHOW(shrinking(table, cells, width), cells, 200);
  float *floats = bytes(200 * sizeof *floats), *rows[] = {floats, floats + width};
  SHOW(other_type(rows, cells, width), floats, 200);
}
