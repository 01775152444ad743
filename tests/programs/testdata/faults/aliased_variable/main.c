// This file writes a variable by one name, and a helper reads it by another.
#include <stdio.h>
extern int level; int get(void); double work(double);
double out[100000];
int main(int c, char **v) {
  for (int i = 0; i < 100000; i++) out[i] = work(i);
  long s = 0;
  for (int i = 0; i < 1000; i++) { level = i; s += get(); }
  printf("%ld %a\n", s, out[777]);
}
