void report(int);

unsigned mix(int n, int stop) {
  unsigned h = 1;
  for (int i = 0; i < n; i++) {
    report(i);
    if (h == stop) break;
    h = h * h + i;
  }
  return h;
}
