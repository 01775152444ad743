// LLVM must not learn that the operand of fmax in another file is a converted integer.
#include <stdio.h>
#include <math.h>
double hi(double, double);
double out[100000], in[100000]; int k[100000];
__attribute__((noinline)) void f(int n) { for (int i = 0; i < n; i++) out[i] = hi(in[i], k[i]); }
int main(int c, char **v) { in[7] = -0.0; f(100000); printf("%g\n", out[7]); }
