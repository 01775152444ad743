// check: parallel
#include "show.h"
#include <algorithm>
#include <stdexcept>
#include <vector>

struct Field {
  std::vector<double> values, next;

  void smooth() {
#pragma omp parallel for // remark: runs as fork-join
    for (size_t i = 1; i < values.size() - 1; i++) next.at(i) = std::max(values[i - 1], values[i + 1]) / 2;
    values.swap(next);
  }

  double peak() const {
    double most = -1;
#pragma omp parallel for reduction(max : most) // remark: runs as fork-join
    for (auto it = values.begin(); it < values.end(); ++it) most = std::max(most, *it);
    return most;
  }

  long count = 0;

  void tally(long &even) {
#pragma omp parallel for reduction(+ : count, even) // remark: runs as fork-join
    for (size_t i = 0; i < values.size(); i++) count += values[i] > 0, even += i % 2 == 0;
  }

  void medians() {
#pragma omp parallel for schedule(dynamic) // remark: runs as fork-join
    for (size_t i = 0; i < values.size() - 5; i++) {
      std::vector<double> window(&values[i], &values[i + 5]);
      std::sort(window.begin(), window.end());
      next[i] = window[2];
    }
    values.swap(next);
  }

  void history() {
    std::vector<double> seen;
#pragma omp parallel for firstprivate(seen) // missed: stays on libomp
    for (size_t i = 0; i < values.size(); i++) {
      seen.push_back(values[i]);
      next[i] = seen[seen.size() / 2];
    }
    values.swap(next);
  }
};

template <typename T> T sum(const std::vector<T> &v, size_t from, size_t to) {
  if (to - from < 2) return v.at(from);
  T left, right;
#pragma omp task shared(v, left)
  left = sum(v, from, (from + to) / 2);
#pragma omp task shared(v, right)
  right = sum(v, (from + to) / 2, to);
#pragma omp taskwait
  return left + right;
}

// The region gets two addresses in one variable.
static void shares_a_part() {
  struct { int pad; double cells[100]; } whole = {};
  auto &cells = whole.cells;
#pragma omp parallel for // remark: runs as fork-join
  for (int i = 0; i < 100; i++) cells[i] = 1, whole.cells[i] += 2, cells[i] += i;
  show("cells", cells, sizeof cells);
}

int main() {
  shares_a_part();
  const int n = 30000;
  double *x = numbers(n), total;
  Field f{{x, x + n}, {x, x + n}};
  f.smooth();
  f.medians();
  f.history();
  long even = 1;
  f.tally(even);
  printf("%ld %ld\n", f.count, even);
#pragma omp parallel for // remark: runs as fork-join
  for (double &v : f.values) v *= 3;
#pragma omp parallel // remark: runs as fork-join
#pragma omp single
  total = sum(f.values, 0, n);
  printf("%a %a\n", f.peak(), total);
  show("values", f.values.data(), n * sizeof(double));
}
