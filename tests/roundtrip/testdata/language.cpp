// C++ that needs no headers, so that it compiles for any target and any model of exceptions.
struct Guard {
  Guard();
  ~Guard();
};
struct Base {
  virtual int id() { return 1; }
  virtual ~Base() {}
};
struct Other {
  virtual int print(const char *, ...);
};
struct Derived : Base, Other {
  int id() override;
  int print(const char *, ...) override;
  static constexpr float ratio = 1.5f;
  static const int limit = 7;
  unsigned bits : 3;
};
int Derived::id() { return limit * ratio; }
int Derived::print(const char *, ...) { return bits; }

void risky(int);
int attempt(int n) {
  Guard outer;
  try {
    Guard inner;
    risky(n);
  } catch (int code) {
    risky(code);
    return code;
  } catch (Base &base) {
    return base.id();
  } catch (...) {
    throw;
  }
  return 0;
}

void promise() throw(int) { risky(0); }
Base *make() { return new Derived[3]; }
int (Base::*member)() = &Base::id;
Guard atStartup;
