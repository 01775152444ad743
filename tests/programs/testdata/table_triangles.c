// Recurrences in which each row has a sum over the results of the rows before it.
#include "show.h"

enum { N = 70 };

APART void forward(int n, double l[][N], double *x, const double *b) {
  for (int i = 0; i < n; i++) { // remark: 8 rows at once
    x[i] = b[i];
    for (int j = 0; j < i; j++) x[i] -= l[i][j] * x[j];
    x[i] /= l[i][i];
  }
}

APART void backward(long n, const float *u, float *x) {
  for (long i = n - 1; i >= 0; i--) { // remark: 8 rows at once
    float sum = 0;
    for (long j = n - 1; j > i; j--) sum += u[j * n + i] * x[j];
    x[i] = (x[i] - sum) / u[i * n + i];
  }
}

APART double banded(size_t n, int band, double **l, double *x, int stride) {
  double norm = 0;
  for (int i = 0; i < (int)n; i++) { // remark: 8 rows at once
    double sum = x[i * stride];
    for (int j = i - band > 0 ? i - band : 0; j < i; j++) sum -= l[i][j] * x[j * stride];
    x[i * stride] = sum / l[i][i];
    norm += sum * sum;
  }
  return norm;
}

APART void renewal(int n, const double *f, double *u) {
  for (int t = 1; t < n; t++) // remark: 8 rows at once
    for (int s = 0; s < t; s++) u[t] += f[t - s] * u[s];
}

APART int longest_rise(int n, const double *a, int *length, int *from) {
  int best = 0;
  for (int i = 0; i < n; i++) { // remark: 8 rows at once
    length[i] = 1, from[i] = -1;
    for (int j = 0; j < i; j++)
      if (a[j] < a[i] && length[j] + 1 > length[i]) length[i] = length[j] + 1, from[i] = j;
    if (length[i] > best) best = length[i];
  }
  return best;
}

// No row is sure to touch its own element.
APART void longest_fall(int n, const double *a, int *length) {
  for (int i = 1; i < n; i++) // remark: 8 rows at once
    for (int j = 0; j < i; j++)
      if (a[j] > a[i]) length[i] = length[j] + 1 > length[i] ? length[j] + 1 : length[i];
}

// The last term reads the sum itself.
APART void inclusive(int n, double l[][N], double *x) {
  for (int i = 0; i < n; i++) // remark: 8 rows at once
    for (int j = 0; j <= i; j++) x[i] += l[i][j] * x[j] / 64;
}

// A row starts from the result of the one before.
APART void chained(int n, double l[][N], double *x) {
  for (int i = 1; i < n; i++) {
    x[i] = x[i - 1];
    for (int j = 0; j < i; j++) x[i] -= l[i][j] * x[j];
  }
}

// The terms go on into rows that are yet to come.
APART void sweep(int n, double l[][N], double *x) {
  for (int i = 0; i < n; i++) {
    x[i] = 1;
    for (int j = 0; j < n; j++) x[i] -= l[i][j] * x[j] / 64;
  }
}

static double l[N][N], x[2 * N], b[N], result;
static float u[N * N], y[N];
static int length[N], from[N];

static void fill(void) {
  for (int i = 0; i < N; i++) {
    x[i] = x[N + i] = y[i] = 1 + i % 7 / 3.0, b[i] = (i * 37 % 23) / 99.0;
    for (int j = 0; j < N; j++) u[i * N + j] = 1 + (l[i][j] = i == j ? 3 : (i * 5 + j * 3) % 11 / 97.0);
  }
}

#define RUN(call) (fill(), call, SHOW(l), SHOW(x), SHOW(y), SHOW(length), SHOW(from), printf("%a\n", result))

int main(void) {
  static const int sizes[] = {0, 1, 7, 8, 9, 32, 47, N};
  double *rows[N];
  for (int i = 0; i < N; i++) rows[i] = l[i];
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
    int n = sizes[s];
    RUN(forward(n, l, x, b));
    RUN(forward(n, l, x, x));
    RUN(forward(n, l, x + 1, x));
    RUN(forward(n, l, l[20], b));
    RUN(backward(n, u, y));
    for (int stride = 0; stride < 3; stride++) RUN(result = banded(n, 5 + 9 * stride, rows, x, stride));
    RUN(renewal(n, b, x));
    RUN(renewal(n, x, x));
    RUN(result = longest_rise(n, b, length, from));
    RUN(longest_fall(n, b, length));
    RUN(inclusive(n, l, x));
    RUN(chained(n, l, x));
    RUN(sweep(n, l, x));
  }
}
