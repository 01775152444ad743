// C++, and its library, whose loops get no verdict unless they gain. A comment gives each verdict on its line.
#include <algorithm>
#include <cstdio>
#include <vector>

struct Body { double x, v; };

template <typename T> void scan(std::vector<T> &v) {
    for (size_t i = 1, n = v.size(); i < n; i++) v[i] += v[i - 1]; // serial: 'v[i]' written | read as 'v[i - 1]'
}

template <typename T> void never(T *a) {
    for (int i = 0; i < 9; i++) a[i] = 0; // removed: never used
}

void use(std::vector<double> &a, std::vector<long> &b, std::vector<Body> &bodies, int n, Body **out) {
    scan(a);
    scan(b);
    for (Body &body : bodies) body.x += body.v; // parallel: runs in parallel
    for (int i = 0; i < n; i++) a.push_back(i); // serial: 'push_back' | adds to a container
    for (int i = 0; i < n; i++) out[i] = new Body; // serial: 'operator new'
    Body *all = new Body[n]; // unsplit: 'all' not split
    *out = all;
    std::puts(R"(for (;;)
        while)");
}

void twice(double *a, long n) {
    std::transform(a, a + n, a, [](double x) { return 2 * x; }); // parallel: in this call of a library
}
