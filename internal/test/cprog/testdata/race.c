// With an argument, each iteration reads what the one before it wrote, which one thread never notices.
#include <cilk/cilk.h>
#include <stdio.h>
int a[100], zeros[100];
int main(int argc, char **argv) {
  const int *from = argc > 1 ? a : zeros;
  cilk_for (int i = 1; i < 100; i++) a[i] = from[i - 1] + 1;
  printf("%d\n", a[99]);
}
