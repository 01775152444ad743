// C++ for clang 14: virtual tables, landing pads, and results returned through a pointer.
extern "C" int printf(const char *, ...);

struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() { printf("gone\n"); }
};
struct Square : Shape {
  int sides() const override { return 4; }
};
struct Text {
  char letters[40];
  ~Text() { printf("%s\n", letters); }
};

__attribute__((noinline)) Text check(const Shape &shape, int limit) {
  if (shape.sides() > limit) throw shape.sides();
  return {"fits"};
}

int main(int argc, char **) {
  try {
    Square square;
    check(square, 5);
    check(square, argc);
  } catch (double) {
    return 1;
  } catch (int sides) {
    printf("%d sides\n", sides);
  }
}
