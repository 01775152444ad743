/* The tasks of a search share the board that their parent goes on changing. */
#include <alloca.h>
#include <cilk/cilk.h>
#include <string.h>

static int search(int n, int row, const char *placed) {
  if (row == n) return 1;
  int counts[8] = {0}, total = 0;
  char *board = alloca(row + 1);
  memcpy(board, placed, row); // race
  for (int column = 0; column < n; column++) {
    board[row] = column; // race
    counts[column] = cilk_spawn search(n, row + 1, board);
  }
  cilk_sync;
  for (int column = 0; column < n; column++) total += counts[column];
  return total;
}

int main(void) { return search(4, 0, "") != 256; }
