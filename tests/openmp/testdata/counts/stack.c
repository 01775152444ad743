#include <math.h>

double x[100000];

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 100000; i++) x[i] = sin(x[i] + i);
}
