// The resumption of a coroutine is an intrinsic that may throw.
// flags: -O2 -std=c++20
#include <cmath>
#include <coroutine>
#include <cstdio>
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> h;
};
Task fails() { throw 7; co_return; }
double out[100000];
__attribute__((noinline)) void run(Task t) {
  for (int i = 0; i < 100000; i++) out[i] = std::sin(i);
  try { t.h.resume(); } catch (int e) { printf("caught %d\n", e); }
}
int main() { run(fails()); printf("%a\n", out[5]); }
