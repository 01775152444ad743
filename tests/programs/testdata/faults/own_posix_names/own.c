long draws;

double j0(double x) {
  static double mean;
  return mean = 0.75 * mean + 0.25 * x;
}

int rand_r(unsigned *seed) {
  static unsigned mixed;
  return (mixed = mixed * 31 + *seed) >> 1;
}

long lrand48(void) { return ++draws; }
