// How many workers there are. These functions may be called in a signal handler, and leave errno as it was.
#ifndef WEFT_CONFIG_H
#define WEFT_CONFIG_H

enum { WEFT_MAX_WORKERS = 1024 };

// The number of CPUs in the calling thread's affinity mask.
unsigned weft_rt_affinity_cpus(void);

// The CPUs' worth of time that this process's cgroups allow, rounded up, or UINT_MAX. /proc and
// /sys are looked for under root.
unsigned weft_rt_quota_cpus(const char *root);

// The number of workers. The first call decides it, and asks cpus if the environment does not say.
unsigned weft_rt_settle_workers(unsigned (*cpus)(void));

// Overrules that decision. After a count of 0 it is made afresh.
void weft_rt_replace_workers(unsigned count);

#endif
