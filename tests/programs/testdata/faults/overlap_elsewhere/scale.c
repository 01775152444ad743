// The caller is in another file, so only a check at run time can tell whether the arrays overlap.
void scale(double *out, const double *in, int n) {
  for (int i = 0; i < n; i++) out[i] = 0.5 * in[i] + i; // remark: weft-parallelize
}
