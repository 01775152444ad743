// The names of reducers' types, in namespaces and classes and beside plain types that are spelled alike.
#include <cilk/cilk.h>
#include <vector>

#include "trace.h"

namespace a {
using sum = counter;
struct Traits { using value_type = counter; };
} // namespace a

namespace b {
using sum = long;
struct Traits { using value_type = long; };
} // namespace b

// Were a plain variable taken for a reducer, the iterations would read zeros from it.
namespace b {
static long repeat(sum each) {
  a::sum total = 0;
  cilk_for (int i = 0; i < N; i++) total += slowly(each);
  return total;
}
} // namespace b

using namespace a;

template <class T> T total(const std::vector<T> &values) {
  using local = T cilk_reducer(zero, plus);
  local result(T(0));
  cilk_for (typename std::vector<T>::size_type i = 0; i < values.size(); i++) result += slowly(values[i]);
  return result;
}

counter global(long(1)), *pointer(__builtin_addressof(global));

int main() {
  sum x(long(0));
  a::Traits::value_type y = 0, row[4] = {};
  b::sum seven = 7;
  b::Traits::value_type nine = 9;
  cilk_for (int i = 0; i < 40; i++) {
    x += slowly(seven), y += nine, ++*pointer, global++;
    cilk_for (counter *p = row; p < row + 4; p++) *p += i;
    cilk_for (auto &element : row) element++;
    for (long &view : row) view++;
  }
  printf("%ld %ld %ld %ld %ld %ld\n", x, y, global, row[3], b::repeat(3), total(std::vector<long>(50, 2)));
}
