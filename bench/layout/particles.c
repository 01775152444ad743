// Heap array of 96-byte structs behind a static pointer; the hot pass touches two double fields by index.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct particle {
    double x, y, z, vx, vy, vz, fx, fy, fz, mass, charge;
    int id, species;
};

static struct particle *particles;
static int count;

static unsigned long long mix(uint64_t h, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    h = (h ^ bits) * 0x9e3779b97f4a7c15u;
    return h ^ (h >> 29);
}

static void create(int n) {
    count = n;
    particles = malloc(n * sizeof(struct particle));
    if (particles == NULL) exit(1);
    for (int i = 0; i < n; i++) {
        particles[i].x = i * 0.001;
        particles[i].y = i % 1000;
        particles[i].z = i % 77;
        particles[i].vx = i % 13 - 6.1;
        particles[i].vy = particles[i].vz = 0.5;
        particles[i].fx = particles[i].fy = particles[i].fz = 0;
        particles[i].mass = 1 + i % 3;
        particles[i].charge = i % 2 ? 1 : -1;
        particles[i].id = i;
        particles[i].species = i % 5;
    }
}

static void drift(double dt) {
    for (int i = 0; i < count; i++) particles[i].x += dt * particles[i].vx;
}

int main(int argc, char **argv) {
    int small = argc > 1 && strcmp(argv[1], "small") == 0;
    volatile int n = small ? 1009 : 640000, steps = small ? 13 : 100;
    create(n);

    for (int t = 0; t < steps; t++) drift(0.01 / (t + 1));

    // One short chain per element, so that hashing stays cheap.
    unsigned long long h = 1;
    for (int i = 0; i < count; i++) {
        struct particle *p = &particles[i];
        uint64_t a = mix(mix(mix(mix(1, p->x), p->y), p->z), p->mass);
        uint64_t b = mix(mix(mix(mix(2, p->vx), p->vy), p->vz), p->charge);
        uint64_t c = mix(mix(mix(mix(p->id, p->fx), p->fy), p->fz), p->species);
        h = h * 1099511628211u + (a ^ b ^ c);
    }
    printf("%d particles\nstate %016llx\n", count, h);
    free(particles);
    return 0;
}
