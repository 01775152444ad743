// Workers have the caller's floating-point mode and locale, take no signals, and hand back flags and errno.
#include "check.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>

static volatile double one = 1, three = 3, zero = 0, tiny = DBL_MIN;
static double third;
static long double long_third;
static pthread_t caller;

static void divide(uint64_t i) {
  (void)i;
  CHECK(one / three == third && one / (long double)three == long_third);
}

static void check_rounding(int mode) {
  fesetround(mode);
  third = one / three;
  long_third = one / (long double)three;
  on_every_worker(divide);
  CHECK(fegetround() == mode);
}

static void check_flushed(uint64_t i) {
  (void)i;
  CHECK(tiny / three == 0);
}

static void check_flush_to_zero(void) {
#ifdef __x86_64__
  unsigned mxcsr = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(mxcsr | 0x8040);
  on_every_worker(check_flushed);
  __builtin_ia32_ldmxcsr(mxcsr);
#else
  (void)check_flushed;
#endif
}

static void raise_flags(uint64_t i) {
  volatile long double sink = 0;
  if (i == workers() - 1) sink = one / zero;
  if (i == workers() / 2) sink = zero / (long double)zero;
  (void)sink;
}

static void nothing(uint64_t i) { (void)i; }
static void fail_all(uint64_t i) { errno = 1000 + (int)i; }
static void fail_first(uint64_t i) { if (i == 0) errno = EDOM; }
static void restore_last(uint64_t i) { errno = i == workers() - 1 ? ERANGE : EDOM; }
static void clear_last(uint64_t i) { errno = i == workers() - 1 ? 0 : EDOM; }

static int errno_after(void (*visit)(uint64_t)) {
  errno = ERANGE;
  on_every_worker(visit);
  return errno;
}

static void fail_some(void *base, uint64_t lo, uint64_t hi) {
  for (uint64_t i = *(uint64_t *)base + lo; i < *(uint64_t *)base + hi; i++)
    if (i % 7919 == 0) errno = (int)i;
}

static void fail_nested(void *unused, uint64_t lo, uint64_t hi) {
  (void)unused;
  for (uint64_t i = lo; i < hi; i++) parallel_for(fail_some, &(uint64_t){i * 1000}, 1000, 0);
}

#ifndef ON_LOAN
#define ON_LOAN 0
#endif

static void check_mask(uint64_t i) {
  (void)i;
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  bool is_worker = !pthread_equal(pthread_self(), caller);
  CHECK(sigismember(&mask, SIGINT) == is_worker && sigismember(&mask, SIGALRM) == is_worker);
  CHECK(!sigismember(&mask, SIGSEGV));
}

static locale_t locale;

static void check_locale(uint64_t i) {
  (void)i;
  CHECK(uselocale(NULL) == locale);
}

int main(void) {
  caller = pthread_self();
  CHECK(errno_after(nothing) == ERANGE); // starting the workers makes system calls that fail
  CHECK(errno_after(fail_all) == 999 + (int)workers());
  CHECK(errno_after(fail_first) == EDOM);
  CHECK(errno_after(restore_last) == ERANGE);
  CHECK(errno_after(clear_last) == 0);
  for (int round = 0; round < 20; round++) {
    parallel_for(fail_nested, NULL, 100, 0);
    CHECK(errno == 99999 / 7919 * 7919);
  }

  check_rounding(FE_UPWARD);
  check_rounding(FE_DOWNWARD);
  check_rounding(FE_TONEAREST);
  check_flush_to_zero();

  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_INEXACT);
  on_every_worker(raise_flags);
  CHECK(fetestexcept(FE_ALL_EXCEPT) == (FE_INEXACT | FE_DIVBYZERO | FE_INVALID));
  feclearexcept(FE_ALL_EXCEPT);
  on_every_worker(nothing);
  CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);

  uselocale(locale = newlocale(LC_ALL_MASK, "C", NULL));
  on_every_worker(check_locale);
  uselocale(locale = LC_GLOBAL_LOCALE);
  on_every_worker(check_locale);

  if (!ON_LOAN) on_every_worker(check_mask); // libomp's threads are the program's
}
