// Counts the ways to place n queens, with a spawn for each queen that is placed.
#include "tasks.h"

#include <stdio.h>

// The masks hold the squares of the next row that are on the board, and attacked in each direction.
static void place(long *count, unsigned board, unsigned down, unsigned left, unsigned right) {
  *count = down == board;
  GROUP;
  long counts[32];
  int tried = 0;
  for (unsigned open = board & ~(down | left | right); open; open &= open - 1) {
    unsigned queen = open & -open;
    long *below = &counts[tried++];
    SPAWN(place(below, board, down | queen, (left | queen) << 1, (right | queen) >> 1));
  }
  SYNC;
  while (tried) *count += counts[--tried];
}

int main(int argc, char **argv) {
  long count;
  START(place(&count, (1u << (argc > 1 ? 8 : 14)) - 1, 0, 0, 0));
  printf("%ld\n", count);
}
