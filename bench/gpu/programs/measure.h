// What the timed programs share. Each has one RIVALLED function, which takes several rounds of its work
// and returns the nanoseconds of one. Linking with a file of ../cuda puts that file's version in its place.
#ifndef MEASURE_H
#define MEASURE_H

#include <math.h>

#include "../../kernels/kernel.h"

#define RIVALLED __attribute__((weak))

// The first rounds move the data, of both grids if they swap, and are left out. weft waits for its kernels before a clock is read.
#define TIME_ROUNDS(rounds, round)                 \
  ({                                               \
    long long start = 0;                           \
    for (int done = 0; done < (rounds); done++) {  \
      if (done == 2) start = nanoseconds();        \
      round;                                       \
    }                                              \
    (double)(nanoseconds() - start) / ((rounds) - 2); \
  })

#define ROUNDS(large) SIZE(3, large)

// Starts the device, as weft's builds have by now under WEFT_GPU=require.
RIVALLED void prepare(void) {}

// Makes the call, and reports on stderr. A round's work divided by its nanoseconds is a rate in the unit.
#define MEASURE(work, unit, call)                                                                    \
  do {                                                                                               \
    prepare();                                                                                       \
    long long start = nanoseconds();                                                                 \
    double round = call;                                                                             \
    fprintf(stderr, "round=%.0f call=%lld work=%.0f unit=%s\n", round, nanoseconds() - start, (double)(work), unit); \
  } while (0)

// Prints a hash, for builds that must give the same bits, and a random projection beside the norm, for
// those that round differently. Two projections differ by about the norm of the results' difference.
#define PRINT_RESULT(array, count)                                     \
  do {                                                                 \
    double projection = 0, squares = 0;                                \
    for (size_t i = 0; i < (size_t)(count); i++) {                     \
      projection += (2 * uniform() - 1) * (array)[i];                  \
      squares += (double)(array)[i] * (array)[i];                      \
    }                                                                  \
    print_hash("hash", array, (size_t)(count) * sizeof *(array));      \
    printf("projection=%.17g norm=%.17g\n", projection, sqrt(squares)); \
  } while (0)

static inline void swap(double **a, double **b) {
  double *old = *a;
  *a = *b;
  *b = old;
}

#endif
