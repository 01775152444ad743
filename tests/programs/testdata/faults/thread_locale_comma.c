// Only the calling thread has a locale with a decimal comma, and strtof reads it.
// flags: -O2
// check: locale
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200000 };
static double parsed[N];
static char texts[N][8];

int main(void) {
  locale_t german = newlocale(LC_ALL_MASK, "de_DE", 0);
  if (!german) return 2;
  for (int i = 0; i < N; i++) sprintf(texts[i], "%d,125", i % 100);
  uselocale(german);
  for (int i = 0; i < N; i++) { // missed: depends on the locale
    char *end;
    parsed[i] = strtof(texts[i], &end);
  }
  uselocale(LC_GLOBAL_LOCALE);
  freelocale(german);
  double sum = 0;
  for (int i = 0; i < N; i++) sum += parsed[i];
  printf("%ld\n", (long)(8 * sum));
}
