// Loops with checks, callbacks, generators and containers of their own.
// check: kernels
#include "../gpu.h"

#include <complex>
#include <stdexcept>
#include <vector>

KERNEL static void checked(std::vector<float> &out, const std::vector<float> &in, size_t rows, size_t columns) {
  for (size_t r = 0; r < rows; r++) // remark: runs on the GPU in two dimensions
    for (size_t c = 0; c < columns; c++) out.at(r * columns + c) = in.at(r * columns + c + 1) / 2;
}

KERNEL static void looked_up(float *__restrict out, const std::vector<float> &table, const int *index, int n) {
  for (int i = 0; i < n; i++) out[i] += table.at(index[i]); // remark: runs on the GPU
}

static float halve(float x) { return x / 2; }
static float square(float x) { return x * x; }
static float noisy(float x) { return printf("%g\n", x); }

KERNEL static void respond(float *a, int n, float (*curve)(float)) {
  for (int i = 0; i < n; i++) a[i] = curve(a[i]); // remark: runs on the GPU
}

KERNEL static unsigned draw(float *a, int n, unsigned state) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    state = state * 1664525u + 1013904223u;
    a[i] = state >> 20;
  }
  return state;
}

KERNEL static void temporary(double *out, const double *in, int n, size_t width) {
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    std::vector<double> sums(width, 1.0);
    for (size_t k = 1; k < width; k++) sums[k] = sums[k - 1] / 2 + in[i + k];
    out[i] = sums[i % width];
  }
}

KERNEL static void line_buffer(double *a, int n) {
  double line[16];
  for (int i = 0; i < n; i++) // remark: runs on the GPU in two dimensions
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) line[k] = a[(i * n + j) * n + k];
      for (int k = 1; k < n; k++) a[(i * n + j) * n + k] = line[k] - line[k - 1];
    }
}

KERNEL static void carried_line(double *a, int n) {
  double line[16];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j > 0)
        for (int k = 0; k < n; k++) a[(i * n + j) * n + k] += line[k];
      for (int k = 0; k < n; k++) line[k] = a[(i * n + j) * n + k] / 2;
    }
}

KERNEL static void ragged(std::vector<std::vector<double>> &table) {
  for (auto &row : table) { // remark: runs on the GPU
    double total = 1;
    for (double x : row) total += x;
    for (double &x : row) x /= total;
  }
}

template <class T> KERNEL static void products(T *parts, int n) {
  const T values[] = {0, -2, 1e30, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
  for (int i = 0; i < n; i++) { // remark: runs on the GPU
    std::complex<T> z = std::complex<T>(values[i % 6], values[i / 6 % 6]) * std::complex<T>(values[i / 36 % 6], values[i / 216 % 6]);
    parts[2 * i] = z.real() == z.real() ? z.real() : 7, parts[2 * i + 1] = z.imag() == z.imag() ? z.imag() : 7;
  }
}

int main() {
  int n = hide(60), side = hide(7);
  float *a = floats(n);
  std::vector<float> in(a, a + n), out(n);
  int *index = indices(n, n);
  for (int rows : {5, 6}) {
    try {
      checked(out, in, rows, hide(10));
    } catch (const std::out_of_range &) {
      puts("out of range");
    }
    try {
      looked_up(out.data(), in, index, n);
    } catch (const std::out_of_range &) {
      puts("no such entry");
    }
    SHOW(index[n / 2] = n, out.data(), n);
  }
  for (auto curve : {halve, square, noisy}) SHOW(respond(a, curve == noisy ? 3 : n, curve), a, n);
  SHOW(printf("%u\n", draw(a, n, hide(5))), a, n);

  double *cube = doubles(side * side * side);
  SHOW(temporary(cube, doubles(n + side), n, side), cube, n);
  SHOW(line_buffer(cube, side), cube, side * side * side);
  SHOW(carried_line(cube, side), cube, side * side * side);
  std::vector<std::vector<double>> table;
  for (int i = 0; i < side; i++) table.emplace_back(cube + i, cube + 3 * i);
  ragged(table);
  for (auto &row : table) SHOW((void)0, row.data(), row.size());

  int all = hide(6 * 6 * 6 * 6);
  double *wide = doubles(2 * all);
  float *narrow = floats(2 * all);
  SHOW(products(wide, all), wide, 2 * all);
  SHOW(products(narrow, all), narrow, 2 * all);
}
