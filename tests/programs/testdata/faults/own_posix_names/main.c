// In a GNU dialect too, a name of POSIX is the program's own unless a header has declared it.
// flags: -O2
int printf(const char *, ...);
int rand_r(unsigned *);
double j0(double);
long lrand48(void);
extern long draws;

enum { N = 50000 };
static double smooth[N];
static long dice[N], seen[N];

int main(void) {
  for (int i = 0; i < N; i++) smooth[i] = j0(i); // missed: may do anything
  for (int i = 0; i < N; i++) {                  // missed: may do anything
    unsigned seed = i;
    dice[i] = rand_r(&seed);
  }
  for (int i = 0; i < N; i++) lrand48(), seen[i] = draws;
  printf("%a %ld %ld\n", smooth[N - 1], dice[N - 1], seen[N - 1]);
}
