// The file that forks is not this one, so the data moves. The child must have it all the same, and its own copy.
#include <stdio.h>
#include <stdlib.h>

int spawn(void);
void reap(void);

enum { N = 3000 };

int main(int argc, char **argv) {
  double *x = malloc(N * sizeof *x);
  for (int i = 0; i < N; i++) x[i] = i * 0.5 + argc;
  int is_child = spawn();
  if (!is_child) reap();
  for (int i = 0; i < N; i++) x[i] = x[i] * 2 + is_child;
  printf("%g %g\n", x[argc], x[N - argc]);
  free(x);
}
