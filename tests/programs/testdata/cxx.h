// What the programs in C++ share.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <vector>

#define KERNEL __attribute__((noinline))

using Vector = std::vector<double>;
using Table = std::vector<Vector>;

template <class T> void show(const char *name, const std::vector<T> &values) {
  std::uint64_t hash = 14695981039346656037u;
  const unsigned char *bytes = reinterpret_cast<const unsigned char *>(values.data());
  for (std::size_t i = 0; i < values.size() * sizeof(T); i++) hash = (hash ^ bytes[i]) * 1099511628211u;
  std::printf("%s: %zu, %016llx\n", name, values.size(), static_cast<unsigned long long>(hash));
}

template <class T> void show(const char *name, const std::vector<std::vector<T>> &rows) {
  for (const auto &row : rows) show(name, row);
}

// Runs a kernel, and then shows what it has thrown and what it has left.
#define TRY(call, result)                       \
  try {                                         \
    call;                                       \
  } catch (const std::exception &e) {           \
    std::printf("caught %s\n", e.what());       \
  }                                             \
  show(#call, result)

KERNEL inline Vector noise(std::size_t n, unsigned seed) {
  Vector values(n);
  for (double &v : values) {
    seed = seed * 1664525u + 1013904223u;
    v = (seed >> 8) / 4194304.0;
  }
  return values;
}

KERNEL inline Table ragged(std::size_t rows) {
  Table table;
  for (std::size_t r = 0; r < rows; r++) table.push_back(noise(1 + r * 7 % 40, r));
  return table;
}
