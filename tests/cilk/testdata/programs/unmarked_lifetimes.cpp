// No object dies under a task that has its address, however the address got there.
#include <array>
#include <cilk/cilk.h>
#include <cstdio>
#include <functional>
#include <vector>

static int seen[40], spawned;

static void look(int i, const volatile int *value) {
  for (volatile int k = 0; k < 200000;) k = k + 1;
  seen[i] = *value;
}

struct view {
  const int *data;
  explicit view(const int &value) : data(&value) {}
};
struct mortal {
  volatile int value = 1;
  ~mortal() { value = -1; }
};
static void through(int i, view v) { look(i, v.data); }
static void wrapped(int i, std::reference_wrapper<int> r) { look(i, &r.get()); }
static void spoil(int *value) { *static_cast<volatile int *>(value) = -1; }

static void borrowers() {
  for (int i = 0; i < 4; i++) {
    int value = i;
    view v(value);
    cilk_spawn through(spawned++, v);
  }
  for (int i = 0; i < 4; i++) {
    std::array<int, 2> values{0, i};
    cilk_spawn look(spawned++, &values[1]);
  }
  for (int i = 0; i < 4; i++) {
    int value = i;
    cilk_spawn wrapped(spawned++, std::ref(value));
  }
  std::vector<int *> places;
  for (int i = 0; i < 4; i++) {
    int value = i;
    places.push_back(&value);
    cilk_spawn look(spawned++, places[i]);
  }
  for (int i = 0; i < 4; i++) {
    mortal several[3];
    cilk_spawn look(spawned++, &several[2].value);
  }
  for (int i = 0; i < 4; i++) {
    const int &extended = i * 2;
    cilk_spawn look(spawned++, &extended);
  }
  for (int i = 0; i < 4; i++) {
    [[gnu::cleanup(spoil)]] int value = i;
    cilk_spawn look(spawned++, &value);
  }
}

// With a computed goto, clang marks the life of no variable in the function.
static void unmarked(void *target) {
  int all[] = {4, 5, 6, 7};
  target = target ? target : &&start;
  goto *target;
start:
  for (int value : all) cilk_spawn look(spawned++, &value);
  for (int i = 0; i < 4; i++) {
    int values[2];
    values[1] = i;
    cilk_spawn look(spawned++, values + 1);
  }
}

int main() {
  borrowers();
  unmarked(nullptr);
  for (int i = 0; i < spawned; i++) std::printf("%d%c", seen[i], i % 4 == 3 ? '\n' : ' ');
}
