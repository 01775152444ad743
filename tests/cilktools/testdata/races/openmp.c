/* OpenMP's loops and tasks, with and without the clauses that they need. */
// flags: -fopenmp
enum { N = 3000 };
int a[N + 1], b[N];

static int fib(int n) {
  int x, y;
  if (n < 2) return n;
#pragma omp task shared(x)
  x = fib(n - 1);
#pragma omp task shared(y)
  y = fib(n - 2);
#pragma omp taskwait
  return x + y;
}

static void right(void) {
  int sum = 0, hits = 0, most = 0, t, last;
#pragma omp parallel for private(t) lastprivate(last) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    t = a[i] + i;
    last = b[i] = t;
    sum += t;
  }
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    hits++;
#pragma omp critical
    most = b[i] > most ? b[i] : most;
  }
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < N; i++) a[i] = i;
#pragma omp for
    for (int i = 0; i < N; i++) b[i] = a[N - 1 - i];
#pragma omp single
    a[0] = fib(10) + sum + hits + most + last;
  }
}

static void wrong(void) {
  int sum = 0, t, early;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i] = a[i + 1]; // race
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    t = a[i]; // race
    sum += t; // race
  }
#pragma omp parallel
#pragma omp single
  {
#pragma omp task shared(early)
    early = sum; // race
    b[0] = early; // race
  }
}

int main(void) { right(), wrong(); }
// report: the local variable 't'
// report: in wrong{{\n}}
