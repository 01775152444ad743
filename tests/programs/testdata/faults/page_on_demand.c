// A loop reads a size under a condition, from a page that the program's handler opens at the first fault.
#include "../loops.h"

#include <signal.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

struct table {
  double *to;
  int shift;
};

static struct table *page;

static void open_page(int signal) { mprotect(page, PAGE, PROT_READ | PROT_WRITE); }

KERNEL void store(const struct table *t, const int *wanted, int n) {
  for (int i = 0; i < n; i++)
    if (wanted[i] > 500) t->to[i + t->shift] = i;
}

int main(void) {
  int n = hide(200000), *wanted = ints(n);
  double *to = doubles(n + 5);
  page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = (struct table){to, 5};
  mprotect(page, PAGE, PROT_NONE);
  signal(SIGSEGV, open_page);
  SHOW(store(page, wanted, n), to, n + 5);
}
