// One loop for each reason. A comment gives the outcome of the verdict on its line, and parts of its text.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void flow(int n, double *a, double **m) {
    for (int i = 1; i < n; i++) // serial: 'a[i]' written on line 9 is read as 'a[i-1]' by the next iteration
        a[i] = a[i-1] * 2;
    for (int i = 0; i < n; i++) a[i] += a[i + 3]; // serial: 'a[i + 3]' read | overwritten as 'a[i]' by the iteration 3 later | second array
    for (int i = n; i > 0; i--) a[i - 1] = a[i] + 1; // serial: 'a[i - 1]' written | read as 'a[i]' by the next
    for (int i = 1; i < n; i++) m[i][0] = m[i - 1][0]; // serial: 'm[i][0]' written | read as 'm[i - 1][0]' by the next
}

double sums(int n, const double *a) {
    double s = 0, t = 1, u = 0;
    for (int i = 0; i < n; i++) s += a[i]; // optimised: summing 's' in parallel would change its rounding | -fassociative-math
    for (int i = 0; i < n; i++) { // serial: the value of 't' from the one before | summing 'u'
        u += a[i];
        t = t * a[i] + 1;
    }
    return s + t + u;
}

struct csr { int n, *start, *col; double *val; };

void overlap(const struct csr *A, const double *x, double *y, int *restrict idx, int n) {
    for (int i = 0; i < n; i++) y[i] = x[A->col[i]]; // serial: 'y[i]' on line 28 may overlap 'x[A->col[i]]' | restrict
    for (int i = 0; i < n; i++) y[idx[i]] = i; // serial: two iterations may write the same 'y[idx[i]]' | cilk_for
    for (int i = 0; i < n; i++) y[i] = 2 * x[i]; // parallel: 'y' does not overlap 'x' | iterations
}

void bins(int n, const int *restrict key, long *restrict count) {
    for (int i = 0; i < n; i++) ++count[key[i] * n]; // serial: 'count[key[i] * n]' | private bins
}

double elsewhere(double);

void calls(int n, double *a, double (*f)(double), volatile int *flag) {
    for (int i = 0; i < n; i++) printf("%g\n", a[i]); // serial: the call of 'printf' | input or output | a loop of its own
    for (int i = 0; i < n; i++) scanf("%lf", &a[i]); // serial: the call of 'scanf'
    for (int i = 0; i < n; i++) a[i] = rand(); // serial: 'rand' | random numbers
    for (int i = 0; i < n; i++) a[i] = elsewhere(i); // serial: 'elsewhere' | when it gets both files
    for (int i = 0; i < n; i++) a[i] = f(i); // serial: through a pointer
    for (int i = 0; i < n; i++) a[i] = *flag; // serial: '*flag' | volatile
    for (int i = 0; i < n; i++) assert((a[i] *= 2) > 0); // serial: the assertion | -DNDEBUG
    for (int i = 1; i < n; i++) { // serial: read as 'a[i - 1]' | 'printf'
        a[i] += a[i - 1];
        printf("%d\n", i);
    }
}

int shapes(int n, double *a, char *text) {
    int i, kept = 0;
    unsigned state = 1;
    for (i = 0; i < n; i++) if (a[i] < 0) break; // serial: left early
    while (a[i] > 1) a[i] /= 2; // serial: uses the value of 'a[i]' that the one before wrote
    for (size_t k = 0; k < strlen(text); k++) text[k] ^= 1; // serial: not known when it starts | local variable
    for (int k = 0; k < n; k++) if (text[k]) a[kept++] = k; // serial: 'kept' | running total
    for (int k = 0; k < n; k++) a[k] = state = state * 69069 + (state >> 7); // serial: 'state' | seed it
    for (int k = 0; k < 100; k++) a[k] = 0; // serial: too little work
    return i + kept;
}

void swaps(int n, double *u, double *v) {
    for (int t = 0; t < n; t++) { // serial: trade places | 'printf'
        printf("%g\n", v[t] = u[t / 2]);
        double *old = u; u = v; v = old;
    }
}

struct particle { double x, v, rest[10]; };
struct world { struct particle *all; };

double layouts(int n, struct world *w) {
    struct particle *p = calloc(n, sizeof *p); // split: 'p' split
    struct particle *sorted = calloc(n, sizeof *sorted); // unsplit: 'sorted' not split | 'fwrite'
    struct particle *one = malloc(sizeof *one);
    struct particle *wide = aligned_alloc(64, n * sizeof *wide); // unsplit: 'wide' not split
    w->all = malloc(n * sizeof(struct particle)); // unsplit: 'w->all' not split | other memory
    for (int i = 0; i < n; i++) p[i].x += p[i].v + sorted[i].x; // parallel:
    fwrite(sorted, sizeof *sorted, n, stdout);
    return p[n / 2].x + p[1].rest[n] + one->x + wide[1].x;
}
