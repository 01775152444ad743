// PASSES: promote,heap-sra
// FLAGS: -fsanitize=address
#include <stdlib.h>

typedef struct { double a, b, c, d; } T;

double sum(long n) {
  T *t = calloc(n, sizeof(T)); // MISSED: the sanitizer would not see an index run past its end
  double s = 0;
  for (long i = 0; i < n; i++) s += t[i].a;
  return s;
}
