// What these regions compute depends on their threads, so each must stay on libomp.
// flags: -latomic
#include "show.h"
#include <math.h>
#include <omp.h>

enum { N = 4000 };
static double y[N];
static _Thread_local int own;

static int rank(void) { return omp_get_thread_num(); }

static void orphan(void) {
#pragma omp for
  for (int i = 0; i < N; i++) y[i] += 1;
}

KERNEL void asks(int (*unknown)(void)) {
#pragma omp parallel for // missed: calls omp_get_thread_num
  for (int i = 0; i < N; i++) y[i] += rank();
#pragma omp parallel for // missed: through a pointer
  for (int i = 0; i < N; i++) y[i] += unknown();
#pragma omp parallel for // missed: has its own 'own'
  for (int i = 0; i < N; i++) y[i] += own++;
#pragma omp parallel // missed: in a function of its own
  orphan();
#pragma omp parallel for ordered // missed: is ordered
  for (int i = 1; i < N; i++) {
#pragma omp ordered
    y[i] += y[i - 1] / 4;
  }
}

KERNEL void keeps(int n) {
  unsigned seed = 1;
  int counts[4] = {0}, members = 0, found = -1, bins[8] = {0};
#pragma omp parallel for firstprivate(seed) // missed: carries its own
  for (int i = 0; i < n; i++) y[i] += (seed = seed * 69069 + 1) >> 20;
#pragma omp parallel for firstprivate(counts) // missed: keeps something in its own
  for (int i = 0; i < n; i++) y[i] += counts[i * i % 4]++;
#pragma omp parallel for lastprivate(found) // missed: carries its own
  for (int i = 0; i < n; i++)
    if (y[i] > -1) found = i;
#pragma omp parallel for reduction(+ : bins) // missed: an array or an object
  for (int i = 0; i < n; i++) bins[i * i % 8]++;
#pragma omp parallel // missed: runs code with effects
  {
#pragma omp atomic
    members++;
#pragma omp for
    for (int i = 0; i < n; i++) y[i] += 1;
  }
#pragma omp parallel // missed: keeps something in its own
  {
    double previous[N];
    for (int t = 0; t < 3; t++) {
#pragma omp for schedule(static)
      for (int i = 0; i < n; i++) previous[i] = t ? (y[i] += previous[i]) : 1;
    }
  }
#pragma omp parallel // missed: sets a private variable
  {
    int leads = 0;
#pragma omp master
    leads = 1, puts("leading");
#pragma omp for schedule(static)
    for (int i = 0; i < n; i++) y[i] += leads;
  }
#pragma omp parallel reduction(+ : members) // missed: not that of one loop
  {
    members += 100;
#pragma omp for
    for (int i = 0; i < n; i++) members++;
  }
  printf("%d %d %d\n", members, found, bins[1]);
}

KERNEL void counts_on_order(int n, int threads, int safe) {
  long slots[64] = {0};
#pragma omp parallel for schedule(static, 1) // missed: may depend on each other
  for (int i = 0; i < n; i++) slots[i % threads] += i;
#pragma omp parallel for schedule(dynamic, 4) // missed: may depend on each other
  for (int i = 0; i < n; i++)
    if (i % 4) y[i] += y[i - 1];
  // These are raised, but run on libomp when their clauses ask for one thread.
#pragma omp parallel for if (safe) // remark: runs as fork-join
  for (int i = 1; i < n; i++) y[i] += y[i - 1] / 2;
#pragma omp parallel for num_threads(safe + 1) // remark: runs as fork-join
  for (int i = 1; i < n; i++) y[i] += y[i - 1] / 2;
  show("slots", slots, sizeof slots);
}

KERNEL void sees_its_share(int n, int distance) {
  int running = 0;
  double _Complex z = 0;
#pragma omp parallel // missed: keeps its own 'mine' after the loop
  {
    int mine;
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) y[i] += mine = i;
#pragma omp master
    printf("%d\n", mine);
  }
#pragma omp parallel for schedule(static) reduction(+ : running) // missed: uses a thread's part of a reduction
  for (int i = 0; i < n; i++) y[i] += running++;
#pragma omp parallel for schedule(static) reduction(max : running) // missed: uses a thread's part of a reduction
  for (int i = 0; i < n; i++)
    if (i % 100 > running) running = i % 100, y[i] += 1;
#pragma omp parallel reduction(+ : z) // missed: from a plain first value
  {
    z += 1;
#pragma omp for
    for (int i = 0; i < n; i++) z += i;
  }
#pragma omp parallel for schedule(guided, N) // missed: may depend on each other
  for (int i = 0; i < n - distance; i++) y[i + distance] += y[i] / 2;
#pragma omp teams distribute parallel for num_teams(2) // missed: does not raise
  for (int i = 0; i < n; i++) y[i] += 1;
  printf("%d %a\n", running, __real__ z);
}

KERNEL void never_returns(void) {
  int arrivals = 0, rounds = 0;
#pragma omp parallel // missed: runs code with effects
  for (;;) {
#pragma omp atomic
    arrivals++;
#pragma omp for
    for (int i = 0; i < N; i++) y[i] += 1;
#pragma omp single
    if (++rounds == 3) printf("%d\n", arrivals), exit(0);
  }
}

KERNEL void waits(void) {
  int ready = 0;
#pragma omp parallel for num_threads(2) // missed: may wait for each other
  for (int i = 0; i < 2; i++)
    for (int seen = 0; !seen;) {
      if (i) __atomic_store_n(&ready, 1, __ATOMIC_RELAXED);
      seen = __atomic_load_n(&ready, __ATOMIC_RELAXED);
    }
}

// It is never called, as it has a race.
void shares_its_counter(double *a, int n) {
  int j;
#pragma omp parallel for // missed: all its threads write and read
  for (int i = 0; i < n; i++)
    for (j = 0; j < n; j++) a[i * n + j] = j;
}

int main(int argc, char **argv) {
  (void)argv;
  asks(argc > 5 ? omp_get_num_threads : rank);
  keeps(N - argc);
  counts_on_order(N - argc, omp_get_max_threads(), argc > 5);
  waits();
  sees_its_share(N - argc, argc);
  show("y", y, sizeof y);
  never_returns();
}
