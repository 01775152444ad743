// The C++ library's containers, locks, shared owners and static variables, with exceptions and a reducer that owns memory.
#include <atomic>
#include <cilk/cilk.h>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

using List = std::vector<int>;
static void empty(void *view) { new (view) List; }
static void join(void *left, void *right) {
  List &l = *static_cast<List *>(left), &r = *static_cast<List *>(right);
  l.insert(l.end(), r.begin(), r.end());
  r.~List();
}

static std::mutex mutex;
static std::map<int, std::string> names;
static std::atomic<long> total;
static std::once_flag once;
static int factor;

static const List &table() {
  static List made(10, 3);
  return made;
}

static void use(std::shared_ptr<List> owner, int i) {
  std::call_once(once, [] { factor = 2; });
  std::string text(100, 'a');
  text += std::to_string(i);
  text[0] = 'b';
  total += (*owner)[i % 10] * table()[i % 10] * factor;
  std::lock_guard<std::mutex> guard(mutex);
  names[i % 5] = text;
}

struct Counter {
  int count = 0;
  void add() { count++; } // race
};

int main() {
  List cilk_reducer(empty, join) order;
  for (int i = 0; i < 10; i++) cilk_spawn use(std::make_shared<List>(10, 1), i);
  auto owner = std::make_shared<List>(10, 1);
  for (int i = 0; i < 10; i++) cilk_spawn use(owner, i);
  owner.reset();
  cilk_sync;
  try {
    cilk_for (int i = 0; i < 50; i++) {
      order.push_back(i);
      if (i % 7 == 3) throw std::runtime_error(std::to_string(i));
    }
  } catch (const std::runtime_error &e) {
    if (e.what()[0] != '3') std::abort();
  }
  for (int i = 0; i < 50; i++)
    if (order[i] != i) std::abort();
  auto counter = new Counter;
  cilk_for (int i = 0; i < 2; i++) counter->add();
  delete counter;
}
// report: in Counter::add
// report: a heap block of 4 bytes
