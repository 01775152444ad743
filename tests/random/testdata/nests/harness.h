// What generated kernels share with harness.c, which draws their inputs and hashes their results.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// No size exceeds LARGEST, and no subscript of a matrix reaches PAD beyond the largest size.
enum { LARGEST = 76, PAD = 4, DIM = LARGEST + PAD, BINS = 16 };

enum element { UNSIGNED, FLOAT, DOUBLE };

struct unsigned_pair { unsigned x, y; };
struct float_pair { float x, y; };
struct double_pair { double x, y; };

// The inputs of the current run.
extern struct inputs {
  int n, m, p, shift, width;
  double alpha, beta;
  int key[DIM];
  unsigned totals[BINS + 4];
} in;

// The generated file lists its kernels, and ends the list with one that has no name.
extern const struct kernel {
  const char *name;
  uint64_t seed;
  enum element element;
  void (*call)(void);
} kernels[];

// Ends the current run, as a failed assertion would end a program.
_Noreturn void fail(long where);

// Returns a random number from low to high.
int draw(int low, int high);
// Decides whether an array is to share the memory of an earlier one.
int overlaps(void);
void absorb_text(const char *text);

// These count in elements of the current kernel's type.
void fill(void *data, int count);
void absorb(const void *data, int count);

// What these return is freed after the run. Only the arrays are filled and hashed.
void *fresh_array(void);
void *array(int elements_per_item);
unsigned **unsigned_rows(unsigned *base);
float **float_rows(float *base);
double **double_rows(double *base);
// The memory has room for 2 * DIM * DIM items of any type.
void *raw_memory(void);
void *same_or_raw_memory(void *memory);

#ifdef __cplusplus
}
#endif
