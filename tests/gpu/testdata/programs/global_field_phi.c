// A branch picks which array fields of a global struct a parallel loop uses, so constant addresses meet in a phi.
// check: kernels
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX 3100

struct {
    int turns;
    double red[MAX], green[MAX], blue[MAX];
} state;

static unsigned long long hash(const void *data, size_t bytes) {
    const unsigned char *p = data;
    uint64_t h = 14695981039346656037u;
    while (bytes--) h = (h ^ *p++) * 1099511628211u;
    return h;
}

int main(void) {
    volatile int count = 3001, choice[5] = {0, 2, 1, 1, 0};
    int n = count;
    for (int i = 0; i < n; i++) {
        state.red[i] = i / 3.0;
        state.green[i] = i % 17;
        state.blue[i] = 1.0 / (i + 1);
    }

    for (int turn = 0; turn < 5; turn++) {
        double *from, *to;
        int which = choice[turn];
        // Each arm prints in its own way, which keeps the branch from becoming a select.
        if (which == 0) {
            puts("red to green");
            from = state.red;
            to = state.green;
        } else if (which == 1) {
            printf("green to blue at turn %d\n", turn);
            from = state.green;
            to = state.blue;
        } else {
            printf("blue to red after %d turns, first %a\n", state.turns, state.blue[0]);
            from = state.blue;
            to = &state.red[7];
        }
        for (int i = 0; i < n; i++) to[i] = 0.3 * to[i] + from[i];
        state.turns++;
    }

    printf("red %016llx\n", hash(state.red, sizeof state.red));
    printf("green %016llx\n", hash(state.green, sizeof state.green));
    printf("blue %016llx\n", hash(state.blue, sizeof state.blue));
    return 0;
}
