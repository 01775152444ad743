// PASSES: polyhedral
// FLAGS: --target=x86_64-linux-gnu -march=x86-64-v3
enum { N = 1000 };
double a[N][N], b[N][N], c[N][N], d[N][N], e[N][N], f[N][N], x[N], y[N], z[N];

#define EACH(i) for (int i = 1; i < N - 1; i++)
#define SWEEP(to, from) EACH(i) EACH(j) to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 5;

// The scheduler stays within its budget, as it is not shown the bounds of these loops.
void stencils(int steps) {
  for (int t = 0; t < steps; t++) { // REMARK: wavefronts
    SWEEP(b, a) SWEEP(c, b) SWEEP(d, c) SWEEP(e, d) SWEEP(f, e) SWEEP(a, f) SWEEP(b, a) SWEEP(c, b)
  }
}

// Fusion would save only a pass over a vector.
void residual(void) {
  EACH(i) EACH(j) y[i] += a[i][j] * x[j]; // REMARK: loop nest tiled
  EACH(i) z[i] += y[i];
}

#define PRODUCT(to) EACH(j) EACH(k) EACH(l) to[i][j][k] += a[j][l] * b[l][k];
double p[8][N][N], q[8][N][N], r[8][N][N], s[8][N][N], t[8][N][N], u[8][N][N], v[8][N][N];

void products(void) {
  for (int i = 0; i < 8; i++) { // MISSED: too much code
    PRODUCT(p) PRODUCT(q) PRODUCT(r) PRODUCT(s) PRODUCT(t) PRODUCT(u) PRODUCT(v) // REMARK: product
  }
}
