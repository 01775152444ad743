// PASSES: parallelize
double grid[100000];

// CHECK-LABEL: define {{.*}} @wide(
// CHECK: @weft_rt_next_slice
void wide(const int *at, int n, int m) {
  for (int s = 0; s < n; s++) // REMARK: a part of 'grid' for each thread
    for (int k = 0, first = at[s]; k < m; k++) grid[first + k] += 1.0 / (s + k);
}

void narrow(const int *at, int n) {
  for (int s = 0; s < n; s++) // MISSED: 'grid
    for (int k = 0, first = at[s]; k < 3; k++) grid[first + k] += s; // MISSED: too little work
}

void reads_a_neighbour(const int *at, int n, int m) {
  for (int s = 0; s < n; s++) // MISSED: 'grid
    for (int k = 1, first = at[s]; k < m; k++) grid[first + k] += grid[first + k - 1]; // MISSED: 'grid
}
