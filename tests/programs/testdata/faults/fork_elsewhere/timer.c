#include <signal.h>
#include <unistd.h>
volatile sig_atomic_t child = -1;
void on_timer(int signal, siginfo_t *info, void *context) { child = fork(); }
