// A comment "NAME: ..." gives the effects of calling that function, and what else is known of it.
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int counter;
_Thread_local int mine;
static const int table[4] = {1, 2, 3, 4};
void unknown(void);
int measure(int *) __attribute__((pure));

// square: pure
int square(int x) { return x * x + table[x & 3]; }
// own_stack: pure loops
int own_stack(int n) { int a[9]; for (int i = 0; i < 9; i++) a[i] = n; return a[n]; }
// copy: arg0=w arg1=r
void copy(int *to, int *from, int *unused) { memcpy(to, from, 8); }
// either: arg0=w arg1=w
void either(int *p, int *q, int c) { *(c ? p : q) = 0; }
// indirect: arg0=r other=w
void indirect(int **p) { **p = 0; }
// count: counter=rw
void count(void) { counter++; }
// pass_global: counter=w
void pass_global(void) { int x = 0; copy(&counter, &x, 0); }
// keep: arg0=w captures1
void keep(int **where, int *what) { *where = what; }
// identity: pure captures0
int *identity(int *p) { return p; }
// odd: counter=rw mayloop loops
int even(int);
int odd(int n) { return n && even(n - 1); }
// even: counter=rw mayloop loops
int even(int n) { counter++; return !n || odd(n - 1); }
// rotate: arg0=w arg1=w arg2=w mayloop loops
void rotate(int *a, int *b, int *c, int n) { *a = 0; if (n) rotate(b, c, a, n - 1); }
// spin: mayloop loops
void spin(int n) { while (1) if (n) return; }
// root: errno
double root(double x) { return sqrt(x) + fabs(x); }
// log_gamma: signgam=rw errno
double log_gamma(double x) { return lgamma(x) * signgam; }
// last_error: other=r threadlocal
int last_error(void) { return errno; }
// per_thread: mine=r threadlocal
int per_thread(void) { return mine; }
// round_up: ordered floatenv
void round_up(void) { fesetround(FE_UPWARD); }
// dice: other=rw ordered
int dice(void) { return rand(); }
// show: arg0=r stderr=r errno ordered
void show(char *s) { printf("%s\n", s); fprintf(stderr, "%s", s); }
// show_count: arg0=rw errno ordered
void show_count(int *n) { printf("abc%n", n); }
// show_on: arg0=rw other=rw opaque errno ordered
void show_on(FILE *f) { fputs("x", f); }
// parse: arg0=r other=r errno threadlocal captures0
long parse(char *s) { char *end; return strtol(s, &end, 10); }
// poll: arg0=r ordered captures0
int poll(volatile int *p) { return *p; }
// publish: arg0=w other=rw opaque ordered
void publish(int *p) { __atomic_store_n(p, 1, __ATOMIC_RELEASE); }
// ask: arg0=r other=r opaque threadlocal captures0
int ask(int *p) { return measure(p); }
// checked: other=r opaque errno ordered allocates mayexit fresh
void *checked(size_t n) { char *p = malloc(n); if (!p) exit(1); p[0] = 0; return p; }
// aligned: errno allocates fresh
void *aligned(size_t n) { void *p = 0; posix_memalign(&p, 64, n); return p; }
// remembered: arg0=w errno allocates
void *remembered(void **last) { return *last = malloc(8); }
// anything: other=rw opaque errno ordered floatenv allocates threadlocal mayexit mayloop
void anything(void) { unknown(); }
// assembly: other=rw opaque errno ordered floatenv allocates threadlocal mayexit mayloop
void assembly(void) { __asm__ volatile(""); }
// replaceable: other=rw opaque errno ordered floatenv allocates threadlocal mayexit mayloop
__attribute__((weak)) void replaceable(void) {}
// other_copy: other=rw opaque errno ordered floatenv allocates threadlocal mayexit mayloop
inline void other_copy(void) {}
void use_other_copy(void) { other_copy(); }
// own_length: arg0=r other=r opaque threadlocal captures0
__attribute__((no_builtin("strlen"))) size_t own_length(char *s) { return strlen(s); }
