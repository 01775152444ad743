// Cilk. A comment gives each verdict on its line.
#include <cilk/cilk.h>

int fib(int n) {
    if (n < 2) return n;
    int x = cilk_spawn fib(n - 1); // parallel: task may run in parallel
    int y = cilk_spawn fib(n - 2); // serial: its parent waits for it at once
    cilk_sync;
    return x + y;
}

void work(int);

void loops(int n, double *a) {
    cilk_for (int i = 0; i < n; i++) a[i] *= 2; // parallel: as it is written | if, at run time
    cilk_for (int i = 0; i < 4; i++) a[i] = 0; // serial: too little work
    if (n   >   1)   cilk_for (int i = 0; i < n; i++) // parallel: as it is written
        for (int k = 0; k < i; k++) work(k); // inside: inside the parallel loop on line 17
    for (int i = 0; i < n; i++) // parallel: loop runs in parallel
        cilk_spawn work(i); // parallel: task
    cilk_sync;
}
