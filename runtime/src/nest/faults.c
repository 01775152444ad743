#include "faults.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
enum { FAULTS = sizeof faults / sizeof *faults };

static atomic_bool taken;
static unsigned era; // counts the loops
static struct sigaction earlier[FAULTS];

static _Thread_local jmp_buf *volatile resume;
static _Thread_local unsigned open_in_era;

// A signal that is not ours goes where it would have gone.
static void pass_on(int signal, siginfo_t *info, void *context) {
  const struct sigaction *action = earlier;
  while (faults[action - earlier] != signal) action++;
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN || action->sa_flags & SA_RESETHAND) {
    sigaction(signal, action, NULL);
    if (info->si_code <= 0) raise(signal); // it was sent, so it will not come again by itself
  } else if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(signal, info, context);
  } else {
    action->sa_handler(signal);
  }
}

static void on_fault(int signal, siginfo_t *info, void *context) {
  if (resume && info->si_code > 0) _longjmp(*resume, 1);
  pass_on(signal, info, context);
}

bool weft_rt_catch_faults(void) {
  if (atomic_exchange(&taken, true)) return false;
  era++;
  struct sigaction own = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  for (int i = 0; i < FAULTS; i++) sigaction(faults[i], &own, &earlier[i]);
  return true;
}

void weft_rt_release_faults(void) {
  for (int i = 0; i < FAULTS; i++) {
    struct sigaction found;
    sigaction(faults[i], &earlier[i], &found);
    if (found.sa_sigaction != on_fault) sigaction(faults[i], &found, NULL); // another thread has installed it meanwhile
  }
  atomic_store(&taken, false);
}

bool weft_rt_jump_on_fault(jmp_buf *checkpoint) {
  if (checkpoint && open_in_era != era) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int i = 0; i < FAULTS; i++)
      if (sigismember(&blocked, faults[i])) return false;
    open_in_era = era;
  }
  resume = checkpoint;
  return true;
}
