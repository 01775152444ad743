// The timed programs as a CUDA programmer would first write them: a thread for each result, shared memory
// where the textbooks use it, and no tuning. Square roots and quotients are exact, as in weft's kernels.
#include <utility>

#include "device.cuh"

constexpr int THREADS = 256, TILE = 16, WARP = 32, BINS = 256, WEIGHT_BINS = 16, SAMPLES_PER_THREAD = 64;

static unsigned blocks(int count, int width) { return (count + width - 1) / width; }

extern "C" void prepare() { CHECK(cudaFree(nullptr)); }

template <class T> __global__ void product(int n, const T *a, const T *b, T *c) {
  __shared__ T rows[TILE][TILE], columns[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, i = blockIdx.y * TILE + y, j = blockIdx.x * TILE + x;
  T sum = 0;
  for (int k = 0; k < n; k += TILE) {
    rows[y][x] = i < n && k + x < n ? a[i * n + k + x] : 0;
    columns[y][x] = j < n && k + y < n ? b[(k + y) * n + j] : 0;
    __syncthreads();
    for (int step = 0; step < TILE; step++) sum += rows[y][step] * columns[step][x];
    __syncthreads();
  }
  if (i < n && j < n) c[i * n + j] += sum;
}

template <class T> static double multiply(int rounds, int n, const T *a, const T *b, T *c) {
  dim3 grid(blocks(n, TILE), blocks(n, TILE)), block(TILE, TILE);
  return time_product(rounds, n, a, b, c, [&](const T *da, const T *db, T *dc) { product<<<grid, block>>>(n, da, db, dc); });
}

extern "C" double multiply_floats(int rounds, int n, const float *a, const float *b, float *c) {
  return multiply(rounds, n, a, b, c);
}

extern "C" double multiply_doubles(int rounds, int n, const double *a, const double *b, double *c) {
  return multiply(rounds, n, a, b, c);
}

__global__ void sweep_2d(int n, const double *__restrict__ u, double *__restrict__ v) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int at = y * n + x;
  v[at] = 0.2 * (u[at] + u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
}

__global__ void sweep_3d(int n, const double *__restrict__ u, double *__restrict__ v) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z + 1;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int at = (z * n + y) * n + x;
  v[at] = 0.14 * (u[at] + u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]);
}

using Sweep = void (*)(int, const double *, double *);

static double diffuse(Sweep sweep, int planes, size_t points, int rounds, int n, double *u, double *v) {
  Mirror<double> du(u, points), dv(v, points);
  double *from = du.at, *to = dv.at;
  dim3 block(WARP, THREADS / WARP), grid(blocks(n, block.x), blocks(n, block.y), planes);
  double time = time_rounds(rounds, [&] {
    sweep<<<grid, block>>>(n, from, to);
    std::swap(from, to);
  });
  du.copy_to(u);
  dv.copy_to(v);
  return time;
}

extern "C" double diffuse_2d(int rounds, int n, double *u, double *v) {
  return diffuse(sweep_2d, 1, size_t(n) * n, rounds, n, u, v);
}

extern "C" double diffuse_3d(int rounds, int n, double *u, double *v) {
  return diffuse(sweep_3d, n - 2, size_t(n) * n * n, rounds, n, u, v);
}

// A body's mass is its w.
__global__ void pull(int n, const float4 *bodies, float *velocity) {
  __shared__ float4 others[THREADS];
  int i = blockIdx.x * THREADS + threadIdx.x;
  float4 self = bodies[min(i, n - 1)];
  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < n; first += THREADS) {
    int mine = first + threadIdx.x;
    others[threadIdx.x] = mine < n ? bodies[mine] : make_float4(0, 0, 0, 0);
    __syncthreads();
    for (float4 other : others) {
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float squared = dx * dx + dy * dy + dz * dz + 1e-4f;
      float f = other.w / (squared * sqrtf(squared));
      ax += f * dx;
      ay += f * dy;
      az += f * dz;
    }
    __syncthreads();
  }
  if (i >= n) return;
  velocity[3 * i] += ax;
  velocity[3 * i + 1] += ay;
  velocity[3 * i + 2] += az;
}

extern "C" double attract(int rounds, int n, const float4 *bodies, float *velocity) {
  Mirror<float4> db(bodies, n);
  Mirror<float> dv(velocity, 3 * n);
  double time = time_rounds(rounds, [&] { pull<<<blocks(n, THREADS), THREADS>>>(n, db.at, dv.at); });
  dv.copy_to(velocity);
  return time;
}

__global__ void sparse_product(int n, const int *first, const int *column, const double *value, const double *x, double *y) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= n) return;
  double sum = 0;
  for (int k = first[i]; k < first[i + 1]; k++) sum += value[k] * x[column[k]];
  y[i] += sum;
}

extern "C" double multiply_sparse(int rounds, int n, const int *first, const int *column, const double *value,
                                  const double *x, double *y) {
  Mirror<int> df(first, n + 1), dc(column, first[n]);
  Mirror<double> dv(value, first[n]), dx(x, n), dy(y, n);
  double time = time_rounds(rounds, [&] { sparse_product<<<blocks(n, THREADS), THREADS>>>(n, df.at, dc.at, dv.at, dx.at, dy.at); });
  dy.copy_to(y);
  return time;
}

// Each block has a thread for each bin.
__global__ void count(int n, const unsigned *samples, unsigned *bins) {
  __shared__ unsigned own[BINS];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * BINS + threadIdx.x; i < n; i += gridDim.x * BINS) atomicAdd(&own[samples[i] >> 24], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" double tally(int rounds, int n, const unsigned *samples, unsigned *bins) {
  Mirror<unsigned> ds(samples, n), db(bins, BINS);
  double time = time_rounds(rounds, [&] { count<<<blocks(n, BINS * SAMPLES_PER_THREAD), BINS>>>(n, ds.at, db.at); });
  db.copy_to(bins);
  return time;
}

// Its sums round otherwise from run to run, which weft's may not.
__global__ void add_up(int n, const unsigned char *key, const float *weight, double *bins) {
  __shared__ double own[WEIGHT_BINS];
  if (threadIdx.x < WEIGHT_BINS) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) atomicAdd(&own[key[i] % WEIGHT_BINS], weight[i]);
  __syncthreads();
  if (threadIdx.x < WEIGHT_BINS) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" double weigh(int rounds, int n, const unsigned char *key, const float *weight, double *bins) {
  Mirror<unsigned char> dk(key, n);
  Mirror<float> dw(weight, n);
  Mirror<double> db(bins, WEIGHT_BINS);
  double time = time_rounds(rounds, [&] { add_up<<<blocks(n, THREADS * SAMPLES_PER_THREAD), THREADS>>>(n, dk.at, dw.at, db.at); });
  db.copy_to(bins);
  return time;
}

__global__ void dot(int n, const unsigned *x, const unsigned *y, unsigned *total) {
  unsigned sum = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) sum += x[i] * y[i];
  for (int distance = WARP / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % WARP == 0) atomicAdd(total, sum);
}

// The host gets each round's sum, as it does from weft.
extern "C" double correlate(int rounds, int n, const unsigned *x, const unsigned *y, unsigned *sum) {
  Mirror<unsigned> dx(x, n), dy(y, n), total(sum, 1);
  return time_rounds(rounds, [&] {
    dot<<<blocks(n, THREADS * SAMPLES_PER_THREAD), THREADS>>>(n, dx.at, dy.at, total.at);
    total.copy_to(sum);
  });
}
