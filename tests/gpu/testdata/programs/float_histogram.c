// Bins of floating point are summed in parts, which are folded in order, so that two runs agree.
// flags: -ffast-math
// check: kernels
#include "../gpu.h"

int main(int argc, char **argv) {
  int n = hide(3000), *key = ints(n);
  double *weight = doubles(n);
  float bins[16] = {0};
  for (int i = 0; i < n; i++) bins[key[i] & 15] += (float)weight[i]; // remark: runs on the GPU
  if (argc > 1 && strcmp(argv[1], "bits") == 0) show("bins", bins, sizeof bins);
  printf("%.2g\n", bins[3]);
}
