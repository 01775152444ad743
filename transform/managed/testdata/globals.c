// PASSES: promote,dce,kernels,managed-memory,audit
// FLAGS: -lsupport
#include "support/support.h"

static double zeros[100];                                // REMARK: moved 'zeros'
static _Alignas(1024) int primes[4] = {2, 3, 5, 7};      // REMARK: moved 'primes'
static struct { char tag; int n; float f[3]; } record = {'r', 3, {1, 2, 3}}; // REMARK: moved 'record'
static int step = 10;                                    // REMARK: moved 'step'
static int host_only[4] = {9};

// Initialisers that hold their addresses: in a cycle, in a constant, on the host, and as a number.
static struct ring { struct ring *next; int value; } second, first = {&second, 1}, second = {&first, 2};
static int *const rows[] = {primes + 1, &record.n, &step}; // REMARK: moved 'rows'
static struct __attribute__((packed)) { char c; int *p, *q; } cursor = {'c', &primes[3], host_only};
static volatile uintptr_t number = (uintptr_t)zeros + 8;

static int early[4]; // MISSED: code that runs before main may reach it
static int *early_address;
static void remember(void) { early_address = early; }
__attribute__((constructor)) static void start(void) {
  remember();
  free(malloc(1)); // MISSED: it may be allocated before main
}
static int lent[4]; // MISSED: another module may reach it before main
int *lend(void) { return lent; }
static int in_section[4] __attribute__((section("mine"))); // MISSED: a place of its own
static int aliased[4];                                     // MISSED: its address must be a constant
static int other_name[4] __attribute__((alias("aliased")));
static int pointed[4]; // MISSED: its address must be a constant
static _Thread_local int *volatile each = pointed;
__attribute__((destructor)) static void finish(void) { printf("%d\n", step); }

__attribute__((used)) int main(int argc, char **argv) {
  int i = opaque(1);
  KERNEL(zeros[i] += primes[i] * step + record.f[i]; step++); // REMARK: 0 unmarked
  KERNEL(for (int r = 0; r < 3; r++) ++*rows[r]; first.next->next->value += second.value); // REMARK: 0 unmarked
  KERNEL(early[i] = lent[i] = in_section[i] = aliased[i] = pointed[i] = 1); // REMARK: 5 unmarked
  printf("%g %g %d %d %c %d\n", zeros[0], zeros[1], primes[1], record.n, record.tag, first.value);
  printf("%d %d %d %d\n", *cursor.p, *cursor.q, cursor.p == primes + 3, number == (uintptr_t)&zeros[1]);
  printf("%d %d %d %d\n", (int)((volatile uintptr_t){(uintptr_t)primes} % 1024), early_address[1], other_name[1], each[1]);
  return argc < 3 ? main(argc + 1, argv) : 0;
}
// CHECK: @host_only = internal global [4 x i32]
// CHECK-LABEL: define dso_local i32 @main
// CHECK-NEXT: entry:
// CHECK-NEXT: call void @weft_move_globals()
