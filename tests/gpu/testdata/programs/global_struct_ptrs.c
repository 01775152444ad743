// Parallel loops reach malloc'd arrays through pointers held in a global struct; the host swaps two of them.
// check: kernels
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct simulation {
    int n;
    double dt;
    double *u, *unew;
    float *speed;
} sim;

static unsigned long long hash(const void *data, size_t bytes) {
    const unsigned char *p = data;
    uint64_t h = 14695981039346656037u;
    while (bytes--) h = (h ^ *p++) * 1099511628211u;
    return h;
}

void setup(int n) {
    sim.n = n;
    sim.dt = 0.05;
    sim.u = malloc(n * sizeof(double));
    sim.unew = malloc(n * sizeof(double));
    sim.speed = malloc(n * sizeof(float));
    if (!sim.u || !sim.unew || !sim.speed) exit(1);
    for (int i = 0; i < n; i++) {
        sim.u[i] = i % 41 - 20.5;
        sim.speed[i] = 1.0f + i % 5 / 3.0f;
    }
}

void advect(void) {
    for (int i = 1; i < sim.n; i++)
        sim.unew[i] = sim.u[i] - sim.dt * sim.speed[i] * sqrt(fabs(sim.u[i])) * (sim.u[i] - sim.u[i - 1]);
    sim.unew[0] = sim.u[sim.n - 1];
    double *t = sim.u;
    sim.u = sim.unew;
    sim.unew = t;
    sim.dt *= 0.9;
}

int main(void) {
    volatile int count = 5003, steps = 5;
    setup(count);
    for (int t = 0; t < steps; t++) advect();
    printf("u %016llx\n", hash(sim.u, sim.n * sizeof(double)));
    printf("previous %016llx\n", hash(sim.unew, sim.n * sizeof(double)));
    free(sim.u);
    free(sim.unew);
    free(sim.speed);
    return 0;
}
