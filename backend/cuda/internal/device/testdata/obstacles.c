// Each function kernel_NAME is followed by the first obstacle in it, or by "none".
#include <math.h>
#include <stdio.h>

int counter;
_Thread_local int own;
const int table[4] = {1, 2, 3, 4};
extern const int elsewhere[4];
static const char *const names[] = {"a", "b"};

static int pick(const int *from, int i) { return from[i & 3]; }
static int lookup(int i) { return pick(table, i); }
static const int *locate(int i) { return table + i; }
static const char *name(int i) { return names[i]; }
static int foreign(int i) { return elsewhere[i]; }
static int count(void) { return counter++; }
static void report(int i) { printf("%d", i); }
static void relay(int i) { putchar(i); }
static void outer(int i) { relay(i); }
static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static int odd(int n);
static int even(int n) { return n ? odd(n - 1) : 1; }
static int odd(int n) { return n ? even(n - 1) : 0; }
static int first(int n, ...) { return n; }
static int sized(int n) { int a[n]; a[0] = n; return pick(a, 0); }
static int half(int n) { int a[1500]; a[n] = n; return pick(a, n); }
static int whole(int n) { int a[1500]; a[n] = half(n); return pick(a, n); }
static void bump(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }
static int private_count(int n) { bump(&n); return n; }
static void *escape(void) { return (void *)count; }
__attribute__((weak)) int hook(int n) { return n; }

int kernel_constants(int i) { return lookup(i) + half(i); } // none
int kernel_own_global(void) { return counter; } // none
double kernel_exact(double x) { return sqrt(x) + fmod(x, 3) + fmin(x, 1); } // none
double kernel_inexact(double x) { return exp(x); } // it calls 'exp', whose last bit may differ on the GPU (-fapprox-func or -ffast-math allows that)
double kernel_zero(double x) { return fmax(x, 0); } // it calls 'fmax', which may pick a zero of the other sign on the GPU (-fapprox-func or -ffast-math allows that)
double kernel_range(double x) { return ldexp(x, 9); } // it calls 'ldexp', which may set errno (-fno-math-errno says that it need not)
void kernel_atomic(int *p) { bump(p); } // none
void kernel_print(int i) { printf("%d", i); } // it calls 'printf', which exists only on the host
void kernel_callee(int i) { report(i); } // it calls 'report', which calls 'printf', which exists only on the host
void kernel_deep(int i) { outer(i); } // it calls 'outer', which calls 'relay', which calls 'putchar', which exists only on the host
double kernel_bessel(double x) { return j0(x); } // it calls 'j0', which exists only on the host
double kernel_long(double x) { return x * 1.1L; } // it computes with long double
float kernel_half(_Float16 *x) { return *x; } // it computes with 16-bit floating point
long kernel_divide(long x) { return ((__int128)x << 64) / x; } // it divides integers of more than 64 bits
double kernel_convert(long x) { return (__int128)x << 64; } // it converts between floating point and integers of more than 64 bits
int kernel_pointer(int (*f)(void)) { return f(); } // it calls a function through a pointer
void kernel_assembly(void) { __asm__(""); } // it has inline assembly
int kernel_volatile(volatile int *p) { return *p; } // it has a volatile access
void kernel_volatile_copy(volatile struct { int a[9]; } *p) { p[0] = p[1]; } // it has a volatile access
void kernel_byte(char *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); } // it has an atomic operation on 8 bits that the GPU lacks
int kernel_thread(void) { return own; } // it uses a thread-local variable
void kernel_trap(void) { __builtin_trap(); } // it may stop the program
long kernel_cycles(void) { return __builtin_readcyclecounter(); } // it calls 'llvm.readcyclecounter', which exists only on the host
int kernel_global(void) { return count(); } // it calls 'count', which uses the global variable 'counter'
int kernel_address(int i) { return !locate(i); } // it calls 'locate', which uses the address of 'table'
int kernel_addresses(int i) { return !name(i); } // it calls 'name', which reads addresses from 'names'
int kernel_foreign(int i) { return foreign(i); } // it calls 'foreign', which reads 'elsewhere', whose value is not known in this file
int kernel_function(void) { return !escape(); } // it calls 'escape', which takes the address of a function or a label
int kernel_recursive(int n) { return fib(n); } // it calls 'fib', which is recursive
int kernel_mutual(int n) { return even(n); } // it calls 'even', which calls 'odd', which calls 'even', which is recursive
int kernel_variadic(int n) { return first(n, 1); } // it calls 'first', which takes a variable number of arguments
int kernel_sized(int n) { return sized(n); } // it calls 'sized', which has an array of variable length
int kernel_stack(int n) { return whole(n); } // it calls 'whole', which needs 12000 bytes of stack, where a GPU thread gets 8192
int kernel_local(int n) { return private_count(n); } // it calls 'private_count', which has an atomic operation on a local variable
int kernel_weak(int n) { return hook(n); } // it calls 'hook', which the linker may replace
