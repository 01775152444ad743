#include "ranks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Slurm is asked last: when mpirun starts the ranks inside a job, its variables describe mpirun's daemons.
static const struct {
  const char *count, *rank;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"}, // Open MPI
    {"MPI_LOCALNRANKS", "MPI_LOCALRANKID"},                       // MPICH and Intel MPI
    {"MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},   // MVAPICH
};

enum { LAUNCHERS = sizeof launchers / sizeof *launchers };

// Returns -1 unless the text starts with a number that is not negative.
static int number_at(const char *text) {
  char *end = NULL;
  long number = text ? strtol(text, &end, 10) : -1;
  return end != text && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static int number_in(const char *variable) { return number_at(getenv(variable)); }

// srun lists the tasks of each node in order: 4(x2),3 says that nodes 0 and 1 have four, and node 2 has three.
static int slurm_tasks(void) {
  const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
  int node = number_in("SLURM_NODEID");
  for (const char *item = list; item;) {
    const char *rest = item + strspn(item, "0123456789"), *comma = strchr(rest, ',');
    int nodes = strncmp(rest, "(x", 2) == 0 ? number_at(rest + 2) : 1;
    if (node < nodes || nodes < 1) return number_at(item);
    node -= nodes;
    item = comma ? comma + 1 : NULL;
  }
  return number_at(list);
}

unsigned weft_rt_local_ranks(void) {
  int ranks = 0;
  for (int i = 0; i < LAUNCHERS && ranks < 1; i++) ranks = number_in(launchers[i].count);
  if (ranks < 1) ranks = slurm_tasks();
  return ranks < 1 ? 1 : (unsigned)ranks;
}

unsigned weft_rt_local_rank(void) {
  int rank = -1;
  for (int i = 0; i < LAUNCHERS && rank < 0; i++) rank = number_in(launchers[i].rank);
  if (rank < 0) rank = number_in("SLURM_LOCALID");
  return rank < 0 ? 0 : (unsigned)rank;
}
