// Loops that the compiler copies, drops or never sees. A comment gives each verdict on its line.
#include <setjmp.h>
#include <stdio.h>

#include "copies.h"

#define SWAP(x, y) do { double t = x; x = y; y = t; } while (0)
#define CLEAR_BOTH(a, b, n) for (int i = 0; i < n; i++) a[i] = 0; for (int i = 1; i < n; i++) b[i] = b[i - 1]
#define SIDE 900

static double big[1 << 20], other[1 << 20], grid[SIDE][SIDE], next[SIDE][SIDE];

static void scale(double *a, int n) {
    for (int i = 0; i < n; i++) a[i] *= 2; // parallel: where 'scale' is called on line 38 | where 'scale' is called on line 39 | too little work
}

static void unused(int n) {
    for (int i = 0; i < n; i++) big[i] = 0; // removed: never used
}

void jumps(jmp_buf env, int n) {
    if (setjmp(env)) return;
    for (int i = 0; i < n; i++) big[i] = 1; // serial: setjmp
}

void multiply(int n) {
    for (int i = 0; i < n; i++) // parallel: packed product | enough work | !not parallelised
        for (int j = 0; j < n; j++) // inside: part of the nest on line 27 | !vectorised
            for (int k = 0; k < n; k++) next[i][j] += grid[i][k] * grid[k][j]; // inside: part of the nest on line 27
}

int main(int argc, char **argv) {
    int n = argc * 1000, never = 0;
    if (0) for (int i = 0; i < n; i++) big[i] = 2; // removed: never reached
    if (never) for (int i = 0; i < n; i++) big[i] = 3; // removed: never reached
    while (argc > 5) { puts("for (;;) /* while */"); break; } // removed: never comes round
    for (int i = 0; i < n; i++) { puts(argv[i]); break; } // removed: never repeats
    scale(big, 1 << 20);
    scale(other, 8);
    SWAP(big[0], big[1]);
    CLEAR_BOTH(big, other, n); // parallel: runs in parallel // serial: by the next iteration
    do { // serial: not known when it starts
        do big[n] += 1; while (big[n] < 9); // serial: not known when it starts
    } while (other[n++] > 0);
#if 0
    for (;;) {}
#endif
    for (int t = 0; t < argc; t++) { // serial: 'big[i]' | code inside it runs in parallel, on line 50
        puts("step");
        for (int i = 0; i < n; i++) // parallel: runs in parallel
            while (big[i] > 1) big[i] /= other[i]; // inside: inside the parallel loop on line 50
    }
    fill(big, n);
    return big[7] > 0;
}

void sideways(int n, int i) {
    if (i > 3) goto middle;
    for (; i < n; i++) { // serial: a goto
        big[i] = 0;
    middle:
        other[i] = 1;
    }
}
