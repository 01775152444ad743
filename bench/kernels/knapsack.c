// The 0/1 knapsack: the best value for each capacity, an item at a time, on an array of rows.
#include "kernel.h"

void pack(int items, int capacity, const int *weight, const int *value, int **best) {
  for (int i = 0; i < items; i++) {
    const int *without = best[i % 2];
    int *with = best[(i + 1) % 2];
    for (int room = 0; room <= capacity; room++) {
      with[room] = without[room];
      if (room >= weight[i] && without[room - weight[i]] + value[i] > with[room])
        with[room] = without[room - weight[i]] + value[i];
    }
  }
}

int main(int argc, char **argv) {
  int items = SIZE(25, 2000), capacity = SIZE(1001, 400000);
  int *weight = zeros(items, sizeof(int)), *value = zeros(items, sizeof(int));
  int *best[] = {zeros(capacity + 1, sizeof(int)), zeros(capacity + 1, sizeof(int))};
  for (int i = 0; i < items; i++) weight[i] = 1 + (int)(900 * uniform()), value[i] = (int)(1000 * uniform());
  TIMED(pack(items, capacity, weight, value, best));
  print_hash("best", best[items % 2], (capacity + 1) * sizeof(int));
}
