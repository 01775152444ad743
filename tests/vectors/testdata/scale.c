void scale(int n, float w, const float *restrict in, float *restrict out) {
  for (int i = 0; i < n; i++) out[i] = ((in[i] * w + 3) * in[i] + 5) * in[i] + 7;
}
