// No variable dies while a task uses it, however control leaves its block.
#include <cilk/cilk.h>
#include <stdio.h>

static void add(int *to, const int *from) {
  for (volatile int i = 0; i < 30000; i++) {}
  *to += *from;
}
static int identity(int n) { return n; }
static int log_[8], logged;
static void note(int *value) { log_[logged++] = *value; }

static int returns(int *out, int how) {
  int watched __attribute__((cleanup(note))) = 1, one = 1;
  cilk_spawn add(&watched, &one);
  cilk_scope {
    cilk_spawn add(out, &one);
    if (how == 0)
      return 5;
    if (how == 1)
      return identity(6);
    if (how == 2)
      goto done;
  }
  *out *= 3;
done:
  return 7;
}

static int inner_blocks(int n) {
  int sums[24] = {0};
  for (int i = 0; i < 8; i++) {
    int value = i * i;
    cilk_spawn add(&sums[i], &value);
  }
  for (int i = 0; i < 8; i++) {
    int values[n], *through = values;
    values[0] = i + n;
    cilk_spawn add(&sums[8 + i], through);
  }
  int i = 0;
again:
  cilk_scope {
    cilk_spawn add(&sums[16], &n);
    if (++i < 4)
      goto again;
  }
  int hash = 0;
  cilk_sync;
  for (i = 0; i < 24; i++)
    hash = (hash * 5 + sums[i]) % 10007;
  return hash;
}

static int iterations(void) {
  int cells[30] = {0}, hash = 0;
  cilk_for (int i = 0, n = 30; i < n; i++) {
    int mine = i;
    cilk_spawn add(&cells[i], &mine);
    switch (i % 4) {
    case 0:
      continue;
    case 1 ? 1 : 2:
      break;
    default:
      goto last;
    }
    cilk_sync;
    cells[i] *= 2;
  last:;
  }
  for (int i = 0; i < 30; i++)
    hash = (hash * 3 + cells[i]) % 10007;
  return hash;
}

// The variable is the parent's, though only the task names it.
static void carried(void) {
  goto start;
  int state;
start:
  for (int i = 0; i < 3; i++) {
    cilk_spawn { state = i ? state * 10 + i : 9; printf("carried %d\n", state); }
    cilk_sync;
  }
}

static int old_style(n) int n;
{
  int x = ({ int y = cilk_spawn identity(n); cilk_sync; y; });
  cilk_spawn for (int i = 0; i < 3; i++) x += i;
  cilk_sync;
  return x;
}

int main(void) {
  for (int how = 0; how < 4; how++) {
    int out = 1, result = returns(&out, how);
    printf("returns %d %d %d\n", result, out, log_[how]);
  }
  printf("%d %d %d\n", inner_blocks(3), iterations(), old_style(4));
  carried();
  return 0;
}
