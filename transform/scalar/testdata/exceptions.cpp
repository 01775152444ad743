// PASSES: promote,constprop,simplify,cfg,simplify,dce,loop-form
#include <stdio.h>

struct Noisy {
  int id;
  ~Noisy() { printf("~%d ", id); }
};

static int check(int x) {
  if (x % 5 == 4)
    throw x;
  return x;
}

// CHECK-LABEL: @survey(
// CHECK: invoke
// CHECK: landingpad
extern "C" int survey(int n) {
  int sum = 0, last = -1;
  try {
    check(n);
    for (int i = 0; i < n; i++) {
      Noisy outer{i};
      for (int j = i; j < n && check(j + 1); j += 2) {
        Noisy inner{j};
        try {
          last = check(i + j);
        } catch (int thrown) {
          if (thrown > 5)
            throw;
          continue;
        }
        if (sum > 20)
          return sum;
        sum += last;
      }
    }
  } catch (int thrown) {
    return -100 * thrown - sum - last;
  }
  return sum;
}

int main() {
  for (int n = 0; n < 9; n++)
    printf("%d\n", survey(n));
}
