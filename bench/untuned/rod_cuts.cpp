// The cheapest way to cut a rod at given marks: an interval recurrence over a vector of vectors.
#include <algorithm>
#include <cstdio>
#include <limits>
#include <vector>

static long long cheapest(const std::vector<int> &marks) {
  const int n = int(marks.size());
  std::vector<std::vector<long long>> cost(n, std::vector<long long>(n, 0));
  for (int span = 2; span < n; ++span)
    for (int left = 0; left + span < n; ++left) {
      const int right = left + span;
      long long best = std::numeric_limits<long long>::max();
      for (int cut = left + 1; cut < right; ++cut) best = std::min(best, cost[left][cut] + cost[cut][right]);
      cost[left][right] = best + marks[right] - marks[left];
    }
  return cost[0][n - 1];
}

int main(int argc, char **) {
  std::vector<int> marks(argc > 1 ? 75 : 1500);
  for (size_t i = 1; i < marks.size(); ++i) marks[i] = marks[i - 1] + 1 + int(i * i * 31 % 97);
  std::printf("%lld\n", cheapest(marks));
}
