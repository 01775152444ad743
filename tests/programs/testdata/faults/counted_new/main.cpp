// The program's own operator new, in another file, must see every call, in order.
#include <cmath>
#include <cstdio>
#include <vector>

extern unsigned long history;

__attribute__((noinline)) void work(std::vector<double> &out, std::vector<double> &more, int n) {
  for (std::size_t i = 0; i < out.size(); i++) {
    std::vector<double> terms(n + i % 3, 1.0);
    for (std::size_t k = 1; k < terms.size(); k++) terms[k] = std::sin(terms[k - 1] + i);
    out[i] = terms.back();
  }
  for (std::size_t i = 0; i < out.size(); i++) more.push_back(std::exp(std::sin(out[i])) + history % 5);
}

int main(int argc, char **) {
  std::vector<double> out(3000), more;
  work(out, more, 20 * argc);
  double sum = 0;
  for (double x : more) sum += x;
  std::printf("%a %lu\n", sum, history);
}
