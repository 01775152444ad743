// No variable dies under a task that has its address, even if clang marks no end of its life, or if only
// a callee hands the address on. Each function prints what its tasks saw.
#include <cilk/cilk.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 12 };
static int seen[N];

static void dawdle(void) {
  for (volatile int i = 0; i < 200000; i++) {}
}
static void look(int i, const volatile int *value) { dawdle(), seen[i] = *value; }
static void report(const char *name) {
  printf("%s:", name);
  for (int i = 0; i < N; i++) printf(" %d", seen[i]), seen[i] = 0;
  puts("");
}

struct pair { int first, second; };

static void literals(void) {
  for (int i = 0; i < N; i++) {
    int *p = i % 2 ? &(int){i} : &(&(struct pair){0, -i})->second;
    cilk_spawn look(i, p);
  }
}

static void literal_in_condition(void) {
  int *p, i = 0;
  while (p = (int[]){i, i * i}, *p < N) cilk_spawn look(i++, p + 1);
}

static void bypassed(void) {
  for (int i = 0; i < N; i++)
    switch (i % 2) {
      int value[2];
    case 0:
      value[1] = i;
      cilk_spawn look(i, value + 1);
      continue;
    default:
      value[1] = -i;
      cilk_spawn look(i, value + 1);
    }
}

static void backwards(int i) {
  int step = 1; // with a variable in scope at the label, clang marks none that follows it
  switch (i) {
  case 1:
    i--;
    __attribute__((fallthrough));
  default:
  again:;
    struct pair value;
    value.second = i + 1;
    cilk_spawn look(i, &value.second);
    if ((i += step) < N) goto again;
  }
}

static void reentered(void) {
  int i = 0;
  goto inside;
  {
    int value[1];
  inside:
    value[0] = 3 * i;
    cilk_spawn look(i, value);
  }
  if (++i < N) goto inside;
}

static void computed(void) {
  void *next[] = {&&top, &&done};
  int i = 0;
  {
#pragma STDC FP_CONTRACT OFF
  top:;
    int value[1];
    value[0] = 5 * i;
    cilk_spawn look(i, value);
    goto *next[++i == N];
  }
done:;
}

static struct job { const int *value; } jobs[N];
static void set(struct job *job, const int *value) { job->value = value; }
static void enlist(int i, const int *value) { set(&jobs[i], value); }
static void (*volatile unseen)(int, const int *) = enlist;
static void run(int i) { look(i, jobs[i].value); }
static void run_copy(int i, struct job job) { look(i, job.value); }

static void through_callees(void) {
  for (int i = 0; i < 3; i++) {
    int value = 7 + i;
    enlist(i, &value);
    cilk_spawn run(i);
  }
  for (int i = 3; i < 6; i++) {
    int value = 7 + i;
    unseen(i, &value);
    cilk_spawn run(i);
  }
  for (int i = 6; i < 9; i++) {
    int value = 7 + i;
    struct job job;
    set(&job, &value);
    cilk_spawn run_copy(i, job);
  }
  for (int i = 9; i < N; i++) {
    int value = 7 + i;
    uintptr_t address = (uintptr_t)&value;
    cilk_spawn look(i, (int *)address);
  }
}

static void spoil(int *value) { *(volatile int *)value = -1; }

static void cleanups(void) {
  for (int i = 0; i < N; i += 2) {
    __attribute__((cleanup(spoil))) int value = i;
    cilk_spawn look(i, &value);
  }
  for (int i = 1; i < N; i += 2) {
  label:;
    int value __attribute__((unused, __cleanup__(spoil))) = i;
    cilk_spawn look(i, &value);
  }
}

static jmp_buf back;
static void fail(void) { longjmp(back, 1); }
static void attempt(int i) { if (i >= 0) fail(); }

static void abandoned(int i) {
  int value = 100 + i;
  cilk_spawn look(i, &value);
  attempt(i);
}

static void last_words(void) { dawdle(), puts("done"); }

int main(void) {
  literals(), report("literals");
  literal_in_condition(), report("condition");
  bypassed(), report("bypassed");
  backwards(1), report("backwards");
  reentered(), report("reentered");
  computed(), report("computed");
  through_callees(), report("callees");
  cleanups(), report("cleanups");
  for (volatile int i = 0; i < N; i++)
    if (!setjmp(back)) abandoned(i);
  report("longjmp");
  void finish(void);
  finish();
}

void finish(void) {
  cilk_spawn last_words();
  exit(0);
}
