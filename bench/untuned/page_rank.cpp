// PageRank by pulling along incoming links, on a graph whose degrees vary widely.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <vector>

struct Graph {
  std::vector<uint32_t> offsets{0}, sources;
  std::vector<float> out_degree;
  size_t size() const { return offsets.size() - 1; }
};

static Graph crawl(uint32_t pages) {
  Graph g;
  g.out_degree.assign(pages, 1);
  uint64_t state = 9;
  auto next = [&] { return uint32_t((state = state * 6364136223846793005u + 1442695040888963407u) >> 33); };
  for (uint32_t page = 0; page < pages; page++) {
    for (uint32_t links = 2 + next() % (next() % 8 ? 16 : 120); links; links--) {
      g.sources.push_back((page + next() % 5000) % pages);
      g.out_degree[g.sources.back()]++;
    }
    g.offsets.push_back(uint32_t(g.sources.size()));
  }
  return g;
}

int main(int argc, char **) {
  const Graph g = crawl(argc > 1 ? 300 : 100000);
  std::vector<float> rank(g.size(), 1.f / g.size()), share(g.size());
  double change = 0;
  for (int round = 0; round < (argc > 1 ? 5 : 400); round++) {
    for (size_t v = 0; v < g.size(); v++) share[v] = rank[v] / g.out_degree[v];
    change = 0;
    for (size_t v = 0; v < g.size(); v++) {
      float incoming = 0;
      for (uint32_t e = g.offsets[v]; e < g.offsets[v + 1]; e++) incoming += share[g.sources[e]];
      const float updated = 0.15f / g.size() + 0.85f * incoming;
      change += std::fabs(updated - rank[v]);
      rank[v] = updated;
    }
  }
  std::printf("%a %a\n", change, rank[g.size() / 2]);
}
