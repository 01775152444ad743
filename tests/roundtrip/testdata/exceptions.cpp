// C++ as it is commonly written: exceptions, containers, virtual functions and static objects.
#include <atomic>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

namespace shapes {
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Named : virtual Shape {
  std::string name = "unnamed";
};
struct Square final : Named {
  explicit Square(double s) : side(s) {
    if (s < 0)
      throw std::invalid_argument("negative side: " + std::to_string(s));
  }
  double area() const override { return side * side; }
  double side;
};
} // namespace shapes

template <template <class...> class List, class T, int Scale, const char *Label> T sum(const List<T> &xs) {
  T total{};
  for (const T &x : xs)
    total += x * Scale;
  std::puts(Label);
  return total;
}

extern const char label[] = "sum";
thread_local std::string lastError;
inline std::atomic<long> failures;
double (shapes::Shape::*measure)() const = &shapes::Shape::area;

static std::vector<double> &areas() {
  static std::vector<double> all;
  return all;
}

void add(double side) try {
  std::unique_ptr<shapes::Shape> shape = std::make_unique<shapes::Square>(side);
  if (auto *named = dynamic_cast<shapes::Named *>(shape.get()))
    named->name = typeid(*named).name();
  areas().push_back((*shape.*measure)());
} catch (const std::invalid_argument &e) {
  lastError = e.what();
  ++failures;
} catch (...) {
  throw;
}

int main(int argc, char **argv) noexcept {
  auto parse = [=](int i) { return std::stod(argv[i]); };
  for (int i = 1; i < argc; i++)
    add(parse(i));
  std::printf("%g\n", sum<std::vector, double, 2, label>(areas()));
}
