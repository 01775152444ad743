// Parallel loops over a calloc'd array that realloc then grows and shrinks; its contents must carry over.
// check: kernels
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

int main(void) {
    volatile int first = 2003, grown = 17011, shrunk = 1201;
    int n = first, m = grown, k = shrunk;

    float *a = calloc(n, sizeof *a);
    if (!a) return 1;
    for (int i = 0; i < n; i += 2) a[i] += i / 7.0f;  // odd elements keep calloc's zero
    printf("calloc %016llx\n", hash(a, n * sizeof *a));

    for (int i = 0; i < n; i++) a[i] += 0.25f;  // not read by the host before the move
    float *bigger = realloc(a, m * sizeof *a);
    if (!bigger) exit(1);
    a = bigger;
    for (int i = n; i < m; i++) a[i] = a[i % n] * 1.5f + i;
    printf("grown %016llx\n", hash(a, m * sizeof *a));

    float *smaller = realloc(a, k * sizeof *a);
    if (!smaller) exit(1);
    a = smaller;
    float *b = realloc(NULL, k * sizeof *b);
    if (!b) exit(1);
    for (int i = 0; i < k; i++) b[i] = a[i] - a[k - 1 - i] / 3;
    printf("shrunk %016llx\n", hash(b, k * sizeof *b));
    free(a);
    free(b);
    return 0;
}
