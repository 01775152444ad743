// Heat spreads over a plate. MPI gives each rank a band of rows, and weft shares a band among the
// rank's own CPUs:
//
//   OMPI_CC=weft-clang mpicc -O3 heat.c -o heat
//   WEFT_STATS=1 mpirun -np 2 --bind-to none ./heat
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1024, COLUMNS = 1024, STEPS = 50 };

typedef double row[COLUMNS];

// A band has rows 1 to height, between copies of its neighbours' nearest rows.
static void relax(int height, row *restrict next, row *restrict band) {
  for (int i = 1; i <= height; i++)
    for (int j = 1; j < COLUMNS - 1; j++)
      next[i][j] = (band[i - 1][j] + band[i + 1][j] + band[i][j - 1] + band[i][j + 1]) / 4;
}

static void pass(row sent, int to, row received, int from) {
  MPI_Sendrecv(sent, COLUMNS, MPI_DOUBLE, to, 0, received, COLUMNS, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static double hottest(int height, row *band) {
  double own = 0, all;
  for (int i = 1; i <= height; i++)
    for (int j = 0; j < COLUMNS; j++)
      if (band[i][j] > own) own = band[i][j];
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return all;
}

int main(int argc, char **argv) {
  int rank, ranks, threading;
  // Only the main thread calls MPI: a loop with such a call in it stays serial.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  int first = ROWS * rank / ranks, height = ROWS * (rank + 1) / ranks - first;

  row *band = calloc(height + 2, sizeof(row)), *next = calloc(height + 2, sizeof(row));
  if (!band || !next) return MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 1; i <= height; i++)
    for (int j = 1; j < COLUMNS - 1; j++) band[i][j] = 1e6 / (1 + abs(first + i - ROWS / 2) + abs(j - COLUMNS / 2));

  for (int step = 0; step < STEPS; step++) {
    pass(band[1], above, band[height + 1], below);
    pass(band[height], below, band[0], above);
    relax(height, next, band);
    row *old = band;
    band = next;
    next = old;
  }

  double peak = hottest(height, band);
  if (rank == 0) printf("hottest point: %.17g\n", peak);
  free(band);
  free(next);
  return MPI_Finalize();
}
