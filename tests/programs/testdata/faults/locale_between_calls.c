// atof is declared pure, but it reads the locale: of the thread in the loop, and of the process after it.
// flags: -O2
// check: locale
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 50000 };
static double parsed[N];
static const char *const texts[] = {"1,5", "2,25", "3,125"};

int main(void) {
  locale_t german = newlocale(LC_ALL_MASK, "de_DE", 0);
  if (!german) return 2;
  uselocale(german);
  for (int i = 0; i < N; i++) parsed[i] = atof(texts[i % 3]); // missed: depends on the locale
  uselocale(LC_GLOBAL_LOCALE);
  freelocale(german);
  double sum = 0;
  for (int i = 0; i < N; i++) sum += parsed[i];
  printf("%ld\n", (long)(8 * sum));
}
