// Parallel loops over variable-length arrays on the stack, made afresh with another shape on each round.
// check: kernels
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long long hash(const void *data, size_t bytes) {
    const unsigned char *p = data;
    uint64_t h = 14695981039346656037u;
    while (bytes--) h = (h ^ *p++) * 1099511628211u;
    return h;
}

static void scale_rows(int rows, int cols, double m[rows][cols], double norm[rows]) {
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (int j = 0; j < cols; j++) sum += m[i][j] * m[i][j];
        norm[i] = sqrt(sum);
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) m[i][j] /= norm[i];
}

int main(void) {
    volatile int vrows = 37, vcols = 71;
    for (int round = 0; round < 3; round++) {
        int rows = vrows + 14 * round, cols = vcols - 8 * round;
        double m[rows][cols], norm[rows];
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < cols; j++) m[i][j] = (i * 5 + j * 3 + round) % 19 - 8.5;

        scale_rows(rows, cols, m, norm);

        printf("%d x %d: matrix %016llx, norms %016llx\n", rows, cols, hash(m, sizeof m),
               hash(norm, sizeof norm));
    }
    return 0;
}
