// Advice must not change what a program computes. A cilk_for is advised only past a loop's one doubt.
#include <stdio.h>

double energy, table[64];

void only_doubt(int n, double *restrict y, const int *restrict to, const double *restrict x, double (*f)(double)) {
    for (int i = 0; i < n; i++) y[to[i]] = x[i]; // serial: two iterations may write | write the loop as a cilk_for
    for (int i = n - 1; i >= 0; i -= 2) { // serial: cilk_for
        double t = x[i] * x[i];
        y[to[i]] = t + 1;
    }
    for (int i = 0; i < n; i++) y[i] = f(i); // serial: by its name | from its arguments alone | cilk_for
}

void unchecked(int n, double *restrict y, const int *restrict to, double *a, const double *b) {
    for (int i = 0; i < n; i++) y[to[i]] = a[i] = b[i]; // serial: and 'a' does not overlap 'b' | cilk_for
}

double scalars(int n, double *restrict y, const int *restrict to, const double *restrict x, double (*f)(double)) {
    double sum = 0, last = 0, t;
    long count = 0, k = 0;
    int j;
    for (int i = 0; i < n; i++) sum += y[to[i]] = x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) energy += y[to[i]] = x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) count += (y[to[i]] = x[i]) > 0; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = last = x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = x[k += 2]; // serial: !cilk_for
    for (int i = 0; i < n; i++) sum += f(i); // serial: by its name | !cilk_for
    for (int i = 0; i < n; i++) energy += f(i); // serial: !cilk_for
    for (int i = 0; i < n; i++) { // serial: !cilk_for
        t = x[i] * x[i];
        y[to[i]] = t + 1;
    }
    for (int i = 0; i < n; i++) { // serial: !cilk_for
        double s = 0;
        for (j = 0; j < 2; j++) s += x[j]; // serial:
        y[to[i]] = s;
    }
    return sum + last + count;
}

void memory(int n, double *restrict y, double *restrict z, const int *restrict to, const double *restrict x, void (*fill)(double *)) {
    static int bins[64];
    double scratch[4];
    for (int i = 0; i < n; i++) bins[i * i & 63]++, y[to[i]] = x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = x[i], z[i + 1] = z[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = x[i], z[to[i + 1]] = x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = x[i], y[0] += x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = y[to[i]] * 2 + x[i]; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i]] = printf("%d", bins[i]); // serial: !cilk_for
    for (int i = 0; i < n; i++) fill(scratch), y[i] = scratch[1]; // serial: !cilk_for
    for (int i = 0; i < n; i++) { // serial: !cilk_for
        for (int j = 0; j < 64; j++) table[j] = x[i + j]; // serial:
        y[to[i]] = table[i & 63];
    }
    for (int i = 0; i < n; i++) // serial: !cilk_for
        for (int j = 0; j < n; j++) y[to[j]] = x[i]; // serial: cilk_for
}

void forms(int n, double *restrict y, const int *restrict to) {
    int k = 0;
    while (k < n) y[to[k]] = 1, k++; // serial: !cilk_for
    for (k = 0; k < n; k++) y[to[k]] = 2; // serial: !cilk_for
    for (int i = 0; i < n; i++) y[to[i++]] = 3; // serial: !cilk_for
    for (int i = 0; i + 1 < n; i++) y[to[i]] = 4; // serial: !cilk_for
    for (int i = 0; i < n; i++) { // serial: !cilk_for
        if (to[i] < 0) break;
        y[to[i]] = 5;
    }
}

void relaxation(int n, double *a) {
    for (int i = 1; i < n; i++) a[i] = a[i + 1] + a[i]; // serial: second array
    for (int i = 1; i < n; i++) a[i] = a[i + 1] + a[i - 1]; // serial: !second array
}
