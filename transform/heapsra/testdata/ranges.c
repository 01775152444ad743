// PASSES: promote,simplify,cfg,heap-sra
// OPTIONS: no-cost-model
#include <stdlib.h>

// These reach the fields through a plain pointer, so only the range of the index can place an access.
typedef struct { double x, y, z, mass; } T;
#define AXIS(i, k) ((double *)&t[i])[k]
#define SUM(name, inner)                                   \
  double name(long n, int m) {                             \
    T *t = calloc(n, sizeof(T));                           \
    double s = 0;                                          \
    for (long i = 0; i < n; i++) inner;                    \
    for (long i = 0; i < n; i++) s += t[i].mass;           \
    return s;                                              \
  }

SUM(up, for (int k = 0; k < 3; k++) s += AXIS(i, k))                                     // REMARK: arrays of 24 + 8
SUM(down, for (int k = 2; k >= 0; k--) s += AXIS(i, k))                                  // REMARK: arrays of 24 + 8
SUM(unsigned_counter, for (unsigned k = 0; k != 3; k++) s += AXIS(i, k))                 // REMARK: arrays of 24 + 8
SUM(wide_counter, for (size_t k = 0; k < 3; k++) s += AXIS(i, k))                        // REMARK: arrays of 24 + 8
SUM(second_exit, for (int k = 0; k < 3; k++) { if (s > m) break; s += AXIS(i, k); })     // REMARK: arrays of 24 + 8
SUM(next_axis, for (int k = 0; k < 3; k++) s += AXIS(i, (k + 1) % 3))                    // REMARK: arrays of 24 + 8
SUM(tested_after, { int k = 0; do s += AXIS(i, k); while (++k < 3); })                   // REMARK: arrays of 24 + 8
SUM(unsigned_exit, for (unsigned k = 0; k < 3; k++) { if (s > m) break; s += AXIS(i, k); }) // REMARK: arrays of 24 + 8
SUM(unknown_end, for (int k = 0; k < m; k++) s += AXIS(i, k))                            // MISSED: across its fields
SUM(unknown_start, for (int k = m; k < 3; k++) s += AXIS(i, k))                          // MISSED: across its fields
SUM(misses_its_end, for (unsigned k = 0; k != 3; k += 2) { if (s > m) break; s += AXIS(i, k); }) // MISSED: across its fields
