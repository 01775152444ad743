// Computed tomography: the Radon transform of a phantom, a ramp filter and back-projection.
#include <math.h>

#include "../kernels/kernel.h"

void project(int n, int angles, float image[n][n], float sinogram[angles][n]) {
  float mid = 0.5f * (n - 1);
  for (int a = 0; a < angles; a++) {
    float c = cos(M_PI * a / angles), s = sin(M_PI * a / angles);
    for (int d = 0; d < n; d++) {
      float sum = 0;
      for (int t = 0; t < n; t++) {
        int x = floorf(mid + (d - mid) * c - (t - mid) * s + 0.5f), y = floorf(mid + (d - mid) * s + (t - mid) * c + 0.5f);
        if (x >= 0 && x < n && y >= 0 && y < n) sum += image[y][x];
      }
      sinogram[a][d] = sum;
    }
  }
}

void ramp_filter(int n, int angles, float sinogram[angles][n], float filtered[angles][n]) {
  float ramp[n];
  for (int k = 0; k < n; k++) ramp[k] = k == 0 ? 0.25 : k % 2 ? -1 / (M_PI * M_PI * k * k) : 0;
  for (int a = 0; a < angles; a++)
    for (int d = 0; d < n; d++) {
      filtered[a][d] = 0;
      for (int k = 0; k < n; k++) filtered[a][d] += sinogram[a][k] * ramp[abs(d - k)];
    }
}

void back_project(int n, int angles, float filtered[angles][n], float image[n][n]) {
  float mid = 0.5f * (n - 1), step = M_PI / angles;
  for (int a = 0; a < angles; a++) {
    float c = cos(M_PI * a / angles), s = sin(M_PI * a / angles);
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float t = mid + (x - mid) * c + (y - mid) * s;
        int d = floorf(t);
        if (d >= 0 && d < n - 1) image[y][x] += step * ((d + 1 - t) * filtered[a][d] + (t - d) * filtered[a][d + 1]);
      }
  }
}

int main(int argc, char **argv) {
  int n = SIZE(33, 512), angles = SIZE(19, 270);
  float (*phantom)[n] = zeros(n, sizeof *phantom), (*image)[n] = zeros(n, sizeof *image);
  float (*sinogram)[n] = zeros(angles, sizeof *sinogram), (*filtered)[n] = zeros(angles, sizeof *filtered);
  for (int disc = 0; disc < 8; disc++) {
    double cx = n * (0.3 + 0.4 * uniform()), cy = n * (0.3 + 0.4 * uniform()), r = n * 0.2 * uniform();
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        if ((x - cx) * (x - cx) + (y - cy) * (y - cy) < r * r) phantom[y][x] += 0.25f;
  }

  project(n, angles, phantom, sinogram);
  ramp_filter(n, angles, sinogram, filtered);
  back_project(n, angles, filtered, image);

  print_hash("sinogram", sinogram, angles * sizeof *sinogram);
  print_hash("image", image, n * sizeof *image);
}
