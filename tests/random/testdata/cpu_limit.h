// Ends a program after a tenth of a second of its own time, however busy the machine is.
#include <sys/time.h>

__attribute__((constructor)) static void limit_cpu_time(void) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 100000}, 0);
}
