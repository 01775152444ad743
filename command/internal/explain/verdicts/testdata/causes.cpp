// A verdict gives every obstacle, the root cause first, and no echo of it. A comment gives each verdict on its line.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <vector>

double unseen(double);
struct Grid { int n; double *d; };
struct Vec {
    double x, y;
    Vec &operator+=(const Vec &v1) { return x += v1.x, y += v1.y, *this; }
};

static double square(double x) { return x * x + 1; }
__attribute__((noinline)) static double noisy(double x) { return x + rand(); }
__attribute__((noinline)) static double checked(double x) { return x < 0 ? throw std::domain_error("negative") : x; }

void several(int n, double *a, double *sum) {
    double s = 0;
    for (int i = 1; i < n; i++) { // serial: 'a[i]' written on line 23 | 'printf' | 'rand' | summing 's' | left early
        a[i] += a[i - 1] + rand();
        printf("%d", i);
        if (a[i] > 9) break;
        s += a[i];
    }
    *sum = s;
}

void echoes(Grid *g, double *p, double **end, int *y, const int *x) {
    for (; p < *end; p++) *p = unseen(*p); // serial: the call of 'unseen' | !'p'
    for (int i = 0; i < g->n; i++) g->d[i] = unseen(i); // serial: the call of 'unseen' | !pointer | !iterations is not known
    for (int i = 0; i < g->n; i++) y[x[i]] = i; // serial: not parallelised: a bound or an address comes from 'g->n'
}

void callees(int n, double *a) {
    std::vector<double> t(n);
    for (int i = 0; i < n; i++) t[i] = square(a[i]) + unseen(i); // serial: 'unseen' | !square
    for (int i = 0; i < n; i++) a[i] = noisy(a[i]); // serial: 'noisy' | leads to 'rand'
    for (int i = 0; i < n; i++) a[i] = checked(a[i] += t[i]); // serial: 'checked' | may throw
    for (int i = 0; i < std::min(n, (int)a[0]); i++) a[i] = 1; // serial: 'a[0]' | !built-in
}

void names(std::vector<Vec> &at, std::vector<double> &y, const std::vector<double> &x, const int *to, int n) {
    for (int i = 1; i < n; i++) at[i] += at[i - 1]; // serial: 'at' | !v1 | !'x'
    for (int i = 0; i < n; i++) y[i] = x[to[i]]; // serial: data() as a __restrict pointer
}

double algorithms(std::vector<double> &a) {
    std::transform(a.begin(), a.end(), a.begin(), [](double x) { return unseen(x); }); // serial: in this call of a library | 'unseen'
    std::sort(a.begin(), a.end()); // serial: in this call of a library | !restrict
    return std::accumulate(a.begin(), a.end(), 0.0); // optimised: summing its result
}

double structs(int n) {
    std::vector<Vec> all; // unsplit: 'all' not split
    for (int i = 0; i < n; i++) all.push_back({1, 2}); // serial: give the container its size first
    return all[n / 2].x;
}

void hidden(double *__restrict force, const int *__restrict node, const double *__restrict v, int n) {
    for (int i = 0; i < n; i++) force[node[i]] += v[i]; // serial: rounding | range of its subscript is not known
}

double steps(double t, double dt, int most, const double *a) {
    for (int c = 0; t < 9 && c < most; c++) t += dt, dt *= a[c] + t; // serial: not parallelised: each iteration uses | !first hit
    return t;
}

void typed(Grid *g, const int *to) {
    for (int i = 0; i < g->n; i++) g->d[to[i]] += 1; // serial: !a bound or an address
}
