// The inline putchar_unlocked keeps its place in a FILE, which printf moves.
// PASSES: promote,gvn
#include <stdio.h>

int main(void) {
  printf("start ");
  char *before = stdout->_IO_write_ptr;
  printf("%d", 123);
  printf(" %d\n", (int)(stdout->_IO_write_ptr - before));
}
