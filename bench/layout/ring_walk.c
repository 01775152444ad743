// Heap array of 128-byte structs walked by loop-carried pointers, conditionally reloaded from the global.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cell {
    double level, inflow, area, depth, slope, rough, east, north;
    double rain, soil, sand, clay, salt, heat;
    long id, basin;
};

static struct cell *cells;
static long ncells;
static volatile int verbose;

static unsigned long long mix(uint64_t h, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    h = (h ^ bits) * 0x9e3779b97f4a7c15u;
    return h ^ (h >> 29);
}

// Goes once round the ring from `start`, passing water on; returns the index of the fullest cell.
static long sweep(long start, double share) {
    struct cell *p = cells + start, *fullest = p;
    double top = 0, upstream = 0;
    for (long left = ncells; left > 0; left--) {
        double here = p->level;
        p->level = here + share * (upstream - here) + p->inflow;
        upstream = here;
        if (here > top) {
            top = here;
            fullest = p;
        }
        if (++p == cells + ncells) {
            if (verbose) printf("wrapped with %ld to go\n", left);
            p = cells;
        }
    }
    fullest->level *= 0.5;
    return fullest->id;
}

int main(int argc, char **argv) {
    int small = argc > 1 && strcmp(argv[1], "small") == 0;
    volatile long count = small ? 1013 : 480000, sweeps = small ? 11 : 130;
    ncells = count;
    cells = malloc(ncells * sizeof(struct cell));
    if (!cells) return 1;
    long id = 0;
    for (struct cell *c = cells; id < ncells; c++, id++) {
        c->level = id * 7919 % 10007 * 0.01;
        c->inflow = id % 11 * 0.003;
        c->area = c->depth = 1 + id % 9;
        c->slope = c->rough = 0.02;
        c->east = id % 1000;
        c->north = id / 1000;
        c->rain = c->soil = c->sand = 0.25;
        c->clay = c->salt = c->heat = id % 30;
        c->id = id;
        c->basin = id / 4096;
    }

    unsigned long long route = 1, h = 1;
    long start = 0;
    for (long s = 0; s < sweeps; s++) {
        start = sweep(start, 0.3);
        route = mix(route, start);
    }
    for (long i = 0; i < ncells; i++) {
        const struct cell *c = &cells[i];
        uint64_t a = mix(mix(mix(mix(mix(c->id, c->level), c->inflow), c->area), c->depth), c->slope);
        uint64_t b = mix(mix(mix(mix(mix(c->basin, c->rough), c->east), c->north), c->rain), c->soil);
        h = h * 1099511628211u + (a ^ b ^ mix(mix(mix(mix(3, c->sand), c->clay), c->salt), c->heat));
    }
    printf("route %016llx\ncells %016llx\n", route, h);
    free(cells);
    return 0;
}
