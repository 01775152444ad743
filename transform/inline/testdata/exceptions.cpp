// PASSES: promote,inline
#include <cstdio>

struct Guard {
  int &count;
  ~Guard() { count++; }
};

inline int plain(int x) { return x + 1; }
[[noreturn]] void fail(int x) { throw x; }
inline int thrower(int x) {
  if (x == 2) fail(x);
  return x;
}
static int guarded(int x, int &count) {
  Guard g{count};
  return thrower(x); // REMARK: it is tiny
}

// CHECK-LABEL: define {{.*}}@_Z3sum{{.*}} personality
// CHECK: landingpad
int sum(int n, int &count) {
  int total = 0;
  for (int i = 0; i < n; i++) total += guarded(i, count); // REMARK: inlined
  return total;
}

// CHECK-LABEL: @main(
int main(int argc, char **) {
  int count = 0;
  try {
    std::printf("%d\n", plain(argc)); // REMARK: it is tiny
    std::printf("%d\n", sum(argc + 3, count));
  } catch (int x) {
    std::printf("caught %d after %d\n", x, count);
  }
}
