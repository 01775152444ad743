// Parallel loops over zero-initialised global arrays, part of which is never written and must stay zero.
// check: kernels
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX 96

double field[MAX][MAX];
static double smooth[MAX][MAX];
static int visits[MAX * MAX];

static unsigned long long hash(const void *data, size_t bytes) {
    const unsigned char *p = data;
    uint64_t h = 14695981039346656037u;
    while (bytes--) h = (h ^ *p++) * 1099511628211u;
    return h;
}

int main(void) {
    volatile int vrows = 67, vcols = 83;
    int rows = vrows, cols = vcols;

    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) field[i][j] += (i * j % 29) / 7.0;

    for (int i = 1; i <= rows; i++)
        for (int j = 1; j <= cols; j++) {
            smooth[i][j] += (field[i - 1][j] + field[i + 1][j] + field[i][j - 1] + field[i][j + 1]) / 4;
            visits[i * MAX + j]++;
        }

    printf("field %016llx\n", hash(field, sizeof field));
    printf("smooth %016llx\n", hash(smooth, sizeof smooth));
    printf("visits %016llx\n", hash(visits, sizeof visits));
    return 0;
}
