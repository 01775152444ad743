// Calls of libm that a vector library may make. With an argument it prints every bit, and else a few digits.
#include "../../programs/testdata/show.h"

enum { N = 1003 };
static double x[N], y[N];
static float narrow[N];

APART void kepler(int n, const double *restrict mean, double *restrict anomaly) {
  for (int i = 0; i < n; i++) {
    double e = mean[i];
    for (int k = 0; k < 60; k++) {
      double step = mean[i] + 0.7 * sin(e) - e;
      if (fabs(step) < 1e-12) break;
      e += step;
    }
    anomaly[i] = e;
  }
}

// Each call is for only some of the lanes.
APART void branches(int n, int steps, const double *restrict in, float *restrict out) {
  for (int i = 0; i < n; i++) {
    float v = in[i];
    for (int k = 0; k < steps; k++) v = i % 3 ? logf(v + 2) : powf(v + 1, in[i] / 9);
    out[i] = v;
  }
}

static double damped(double t) { return cos(t) * exp(-t); }

// Which iterations LLVM's vectors leave over depends on the chunks.
APART void wave(int n, const double *restrict in, double *restrict out) {
  for (int i = 0; i < n; i++) out[i] += damped(in[i]);
}

int main(int argc, char **argv) {
  volatile int n = N;
  for (volatile int i = 0; i < n; i++) x[i] = 0.5 + i * 0.003;
  kepler(n, x, y);
  branches(n, n / 100, x, narrow);
  for (int i = 0; i < n; i += 59) printf("%.8f %.3f\n", y[i], narrow[i]);
  for (volatile int round = 0; argc > 1 && strcmp(argv[1], "bits") == 0 && round < 300; round++) {
    memset(y, 0, sizeof y);
    wave(n, x, y);
    SHOW(y);
  }
}
