// Two other files share a variable whose name means something else here.
#include <stdio.h>
static int level = 5;
void set(int); int get(void); double work(double);
double out[100000];
int main(int c, char **v) {
  level += c;
  for (int i = 0; i < 100000; i++) out[i] = work(i) + get();
  long s = 0;
  for (int i = 0; i < 1000; i++) { set(i); s += get(); }
  printf("%ld %d %a\n", s, level, out[777]);
}
