// LLVM folds a*b+c in the iterations that its vectors leave over, and in a sweep that it unrolls.
// flags: -O2
#include "../show.h"
enum { N = 100003 };
double ramp[N], even[N - 3], wave[N], gain[4];
APART void ramps(void) {
  for (int i = 0; i < N; i++) ramp[i] = 0.1 * i - 10000.1; // missed: may find constants
  for (int i = 0; i < N - 3; i++) even[i] = 0.1 * i - 10000.1; // remark: runs in parallel
}
APART void sweep(void) {
  for (int k = 0; k < 4; k++) {
    double level = 0.1 * k - 0.3;
    for (int i = 0; i < N; i++) wave[i] += level * ramp[i];
  }
}
APART void table_then_loop(void) {
  for (int k = 0; k < 4; k++) gain[k] = 0.1 * k;
  for (int i = 0; i < N; i++) wave[i] *= ramp[i];
  wave[0] = gain[1] * 3 - gain[3];
}
int main(void) {
  ramps(), SHOW(ramp), SHOW(even);
  sweep(), SHOW(wave);
  table_then_loop(), SHOW(wave);
}
