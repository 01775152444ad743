#include <assert.h>
#include <errno.h>
#include <fenv.h>

enum { N = 200000 };
void logs(double *out, const double *in, long n);

int main(void) {
  static double in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = 1;
  in[10] = -1;   // EDOM
  in[N - 1] = 0; // ERANGE
  fesetround(FE_UPWARD);
  logs(out, in, N);
  assert(errno == ERANGE && fetestexcept(FE_DIVBYZERO) && fetestexcept(FE_INVALID));
  for (int i = 11; i < N - 1; i++) assert(out[i] == 0x1.5555555555556p-2);
}
