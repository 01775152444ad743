// flags: -fweft-target=cuda
#include <math.h>

void kernels(int n, double a[restrict n][n], long double *restrict wide) {
    for (int i = 0; i < n; i++) // gpu: runs on the GPU | there is a GPU | on the CPU, loop runs in parallel
        for (int j = 0; j < n; j++) a[i][j] = a[i][j] * 2 + j; // inside: on the GPU, inside the loop on line 5
    for (int i = 0; i < n; i++) wide[i] *= 3; // parallel: stays on the CPU | long double
}
