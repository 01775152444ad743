// The low bits of floating-point results, stored by themselves: ptxas must not take them for numbers.
// check: kernels
#include "../gpu.h"

struct __attribute__((packed)) reading {
  char tag;
  double value;
  float error;
};

KERNEL void pack(int n, struct reading *restrict out, const double *x) {
  for (int i = 0; i < n; i++) out[i].value = x[i] / 3, out[i].error = (float)x[i] * 1.1f; // remark: runs on the GPU
}

KERNEL void low_bits(int n, uint8_t *restrict byte, uint16_t *restrict half, uint32_t *restrict word, const double *x) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    union { double real; uint64_t bits; } wide = {x[i] * 1.7};
    union { float real; uint32_t bits; } narrow = {(float)x[i] + 0.3f};
    byte[i] = narrow.bits, half[i] = wide.bits, word[i] = wide.bits;
  }
}

int main(void) {
  int n = hide(70);
  double *x = doubles(n);
  struct reading *readings = bytes(n * sizeof *readings);
  uint8_t *byte = bytes(n);
  uint16_t *half = bytes(2 * n);
  uint32_t *word = bytes(4 * n);
  SHOW(pack(n, readings, x), readings, n);
  SHOW(low_bits(n, byte, half, word, x), byte, n);
  show("half", half, 2 * n);
  show("word", word, 4 * n);
}
