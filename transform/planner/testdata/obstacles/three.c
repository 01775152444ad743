void report(int);

unsigned mix(int n, int stop) {
  unsigned h = 1;
  for (int i = 0; i < n; i++) {
    report(i);
    if (i == stop) break;
    h = h * h + i;
  }
  return h;
}
