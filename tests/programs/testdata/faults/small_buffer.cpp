// A block that is freed under a condition, or by a callee, must come from operator new.
#include <cmath>
#include <cstdio>
double out[5000];
__attribute__((noinline)) void f(int n, int m) {
  for (int i = 0; i < n; i++) {
    double small[16], *p = m <= 16 ? small : new double[m], s = 0;
    for (int k = 0; k < m; k++) p[k] = std::sin(i + k);
    for (int k = 0; k < m; k++) s += p[k] * p[m - 1 - k];
    out[i] = s;
    if (p != small) delete[] p;
  }
}

struct Buffer {
  explicit Buffer(int n) : data(new double[n]) {}
  ~Buffer() { release(data); }
  __attribute__((noinline)) static void release(double *p) { delete[] p; }
  double *data;
};

__attribute__((noinline)) void g(int n, int m) {
  for (int i = 0; i < n; i++) {
    Buffer b(m);
    for (int k = 0; k < m; k++) b.data[k] = std::sin(i + k);
    out[i] += b.data[i % m];
  }
}

int main(int argc, char **) {
  f(500, 40 + argc);
  g(500, 40 + argc);
  std::printf("%a\n", out[400]);
}
