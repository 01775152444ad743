// A function for each of the passes that make new code, so that they all run side by side.
#include <cilk/cilk.h>
#include <math.h>
#include <stdlib.h>

void smooth(int n, int steps, float *a, float *b) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
        float *old = a;
        a = b;
        b = old;
    }
}

void clamped(int n, float *restrict out, const float *in) {
    for (int i = 0; i < n; i++) out[i] = in[i > 0 ? i - 1 : 0] + in[i < n - 1 ? i + 1 : n - 1];
}

void column_sums(int n, double sums[restrict], double a[][n]) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) sums[j] += a[i][j];
}

void escape_times(int n, int *restrict times, const float *c) {
    for (int i = 0; i < n; i++) {
        int t = 0;
        for (float z = 0; t < 100 && fabsf(z) < 2; t++) z = z * z + c[i];
        times[i] = t;
    }
}

static int square(int x) { return x * x; }

long sum_of_squares(int n, const int *a) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += square(a[i]);
    return sum;
}

double total_mass(int n) {
    struct body { double mass, x, y, z; } *bodies = calloc(n, sizeof *bodies);
    double total = 0;
    for (int i = 0; i < n; i++) bodies[i].mass = i;
    for (int i = 0; i < n; i++) total += bodies[i].mass;
    free(bodies);
    return total;
}

int fib(int n) {
    if (n < 2) return n;
    int x = cilk_spawn fib(n - 1);
    int y = fib(n - 2);
    cilk_sync;
    return x + y;
}

void scale(int n, float *a, float factor) {
    cilk_for (int i = 0; i < n; i++) a[i] *= factor;
}
