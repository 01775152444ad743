// flags: -fopenmp
#include <stdlib.h>

void fill(int n, double a[n][n]) {
#pragma omp parallel for collapse(2)
    for (int i = 0; i < n; i++) // parallel:
        for (int j = 0; j < n; j++) a[i][j] = 1; // inside: collapsed with
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++) a[0][i] = 2; // serial: a pragma of its own
}

typedef struct { double x, y, rest[9]; } Point;

static void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) abort();
    return memory;
}

double swapped(int n) {
    Point *now = allocate(n * sizeof(Point)); // split: 'now' split
    Point *next = allocate(n * sizeof(Point)); // split: 'next' split
    for (int t = 0; t < n; t++) { // parallel: loop nest
        for (int i = 0; i < n; i++) next[i].x = now[i].x + now[i].y; // inside: the nest on line 23
        Point *old = now;
        now = next;
        next = old;
    }
    return now[3].x;
}

double unknown(int);

void tabulate(int n, double *y) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) y[i] = unknown(i); // openmp: it calls 'unknown'
}
