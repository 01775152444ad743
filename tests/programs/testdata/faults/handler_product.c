// A handler multiplies matrices through row pointers, while main allocates and runs loops of its own.
// flags: -O2
// check: parallel
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define N 64
static int cells[6][N][N], *rows[6][N];
static volatile sig_atomic_t corner, ticks;
__attribute__((noinline)) void multiply(int **x, int **y, int **z, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      z[i][j] = 0;
      for (int k = 0; k < n; k++) z[i][j] += x[i][k] * y[k][j];
    }
}
static void on_tick(int signal) {
  multiply(rows[0], rows[1], rows[2], N);
  corner = rows[2][N - 1][N - 1], ticks++;
}
int main(void) {
  for (int m = 0; m < 6; m++)
    for (int i = 0; i < N; i++) {
      rows[m][i] = cells[m][i * 5 % N];
      for (int j = 0; j < N; j++) rows[m][i][j] = (m + i * j) % 9;
    }
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_NODEFER}, 0);
  static void *volatile block[64];
  for (int round = 0; round < 40; round++) {
    ualarm(300, 0);
    for (unsigned i = 0; ticks == round; i++) {
      free(block[i % 64]), block[i % 64] = malloc(3000 + i % 9000);
      if (round >= 20 && i % 64 == 0) multiply(rows[3], rows[4], rows[5], N);
    }
  }
  multiply(rows[3], rows[4], rows[5], N);
  printf("%d %d\n", corner, rows[5][3][4]);
}
