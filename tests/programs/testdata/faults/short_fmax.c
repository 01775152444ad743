// LLVM 22 loses the last terms of a short fmax reduction that it vectorises with AVX2, as it would in a variant.
// flags: -fno-signed-zeros -fno-unroll-loops
#include <math.h>
#include <stdio.h>

enum { ROWS = 20000, LENGTH = 11 };
static float z[ROWS][LENGTH], top[ROWS], scaled[ROWS][64];

int main(void) {
  for (int i = 0; i < ROWS; i++) z[i][i % LENGTH] = i + 1;
  for (int i = 0; i < ROWS; i++) {
    float most = z[i][0];
    for (int j = 1; j < LENGTH; j++) most = fmaxf(most, z[i][j]);
    top[i] = most;
    for (int j = 0; j < 64; j++) scaled[i][j] = most * j;
  }
  int wrong = 0;
  for (int i = 0; i < ROWS; i++) wrong += top[i] != i + 1 || scaled[i][2] != 2 * top[i];
  printf("%d\n", wrong);
}
