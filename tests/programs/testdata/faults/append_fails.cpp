// The handler of a failed append sees the errno and the flags of the iterations before it, and of no others.
#include <cerrno>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <initializer_list>
struct Bounded {
  double *first = nullptr, *end = nullptr, *limit = nullptr;
  void add(double x) { if (end == limit) grow(x); else *end++ = x; }
  void grow(double x) {
    std::size_t n = end - first;
    if (n > 600) throw 1;
    double *room = new double[2 * n + 1];
    for (std::size_t i = 0; i < n; i++) room[i] = first[i];
    room[n] = x;
    delete[] first;
    first = room, end = room + n + 1, limit = room + 2 * n + 1;
  }
};
__attribute__((noinline)) void fill(Bounded &out, const double *in, int n) {
  for (int i = 0; i < n; i++) out.add(std::log(in[i]) + std::sin(in[i]));
}
double in[50000];
int main() {
  for (int bad : {5, 1024}) { // the throw comes at i == 1023
    for (double &x : in) x = 2;
    in[bad] = -1;
    Bounded out;
    errno = 0, feclearexcept(FE_ALL_EXCEPT);
    try { fill(out, in, 50000); } catch (int) { printf("errno %d invalid %d\n", errno, fetestexcept(FE_INVALID)); }
  }
}
