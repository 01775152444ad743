// Dynamic programming on the containers and algorithms of the standard library.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

APART size_t distance(const std::string &a, const std::string &b) {
  std::vector<size_t> previous(b.size() + 1), current(b.size() + 1);
  for (size_t j = 0; j <= b.size(); j++) previous[j] = j;
  for (size_t i = 0; i < a.size(); i++) {
    current[0] = i + 1;
    for (size_t j = 0; j < b.size(); j++) // remark: prefix scan
      current[j + 1] = std::min({previous[j + 1] + 1, current[j] + 1, previous[j] + (a[i] != b[j])});
    previous.swap(current);
  }
  return previous.back();
}

APART int common(const std::string &a, const std::string &b, std::vector<std::vector<int>> &length) {
  for (size_t i = 1; i <= a.size(); i++)
    for (size_t j = 1; j <= b.size(); j++) // remark: prefix scan
      if (a[i - 1] == b[j - 1]) length[i][j] = length[i - 1][j - 1] + 1;
      else length[i][j] = std::max(length[i - 1][j], length[i][j - 1]);
  return length[a.size()][b.size()];
}

// Each distance is a task, and has vectors too.
APART void distances(const char *a, const char *b, int n, int *__restrict found) {
  for (int shift = 0; shift < 8; shift++) { // remark: runs in parallel
    int row[100];
    for (int j = 0; j <= n; j++) row[j] = j;
    for (int i = 1; i <= n; i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= n; j++) { // remark: prefix scan
        int above = row[j];
        row[j] = std::min(std::min(above, row[j - 1]) + 1, diagonal + (a[shift + i] != b[j]));
        diagonal = above;
      }
    }
    found[shift] = row[n];
  }
}

int main() {
  std::string a, b;
  for (unsigned i = 0; i < 90; i++) a += "ACGT"[i * i / 7 % 4], b += "ACGT"[i * i / 11 % 4];
  std::vector<std::vector<int>> length(a.size() + 1, std::vector<int>(b.size() + 1));
  int found[8];
  distances(a.data(), b.data(), 70, found);
  std::printf("%zu %d %d %d\n", distance(a, b), common(a, b, length), found[0], found[7]);
}
