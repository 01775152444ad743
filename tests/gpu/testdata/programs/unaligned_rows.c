// Rows that an odd pitch, a table or a constant offset leaves misaligned.
// check: kernels
#include "../gpu.h"

#include <cilk/cilk.h>

enum { N = 17 };

KERNEL void by_pitch(char *image, long pitch) {
  cilk_for (int y = 0; y < N; y++) // remark: runs on the GPU
    for (int x = 0; x < N; x++) ((int *)(image + y * pitch))[x] += x ^ y;
}

KERNEL void by_table(int **rows) {
  cilk_for (int y = 0; y < N; y++) // remark: runs on the GPU
    for (int x = 0; x < N; x++) rows[y][x] += x * y;
}

KERNEL void by_offset(char *file) {
  cilk_for (int i = 0; i < N * N; i++) ((int *)(file + 6))[i] += i; // remark: runs on the GPU
}

int main(void) {
  enum { BYTES = 8 * N * N };
  char *image = calloc(1, BYTES);
  for (int skew = 0; skew < 2; skew++) {
    int *rows[N];
    for (int y = 0; y < N; y++) rows[y] = (int *)(image + skew) + y * N;
    by_pitch(image, 4 * N + skew);
    by_table(rows);
  }
  by_offset(image);
  unsigned all = 0;
  for (int i = 0; i < BYTES; i++) all = all * 31 + image[i];
  printf("%u\n", all);
}
