// The functions whose results may differ from glibc's.
#define _GNU_SOURCE
#include <math.h>

#include "harness.h"

#define UNARY(name) REAL(name, F(name, x))
#define BINARY(name) REAL(name, F(name, x, y))

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
BINARY(pow) UNARY(cbrt) BINARY(hypot) UNARY(erf) UNARY(erfc)
REAL(sincos, F(sincos, x, (void *)&y, (void *)&z), n & 1 ? y : z)
