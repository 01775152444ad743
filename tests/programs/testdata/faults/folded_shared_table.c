// LLVM finds that a table never changes, and folds with it, only while no loop's task is given its address.
// flags: -O2
#include "../show.h"
enum { N = 200000 };
static double table[4] = {-0.29, -0.10, -0.78, -0.17};
double x[N], y[N];
static inline void both(double *out, const double *weights, int n) {
  for (int i = 0; i < n; i++) out[i] = out[i] * weights[3] + i;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += weights[k] * (k / 7.0);
    y[i] = sum / 8;
  }
}
APART void run(double *out, int n) { both(out, table, n); }
int main(int argc, char **argv) { run(x, N - argc), SHOW(x), SHOW(y); }
