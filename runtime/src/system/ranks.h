// The process's place in an MPI job, as its launcher tells it. These functions may change errno.
#ifndef WEFT_RANKS_H
#define WEFT_RANKS_H

// How many ranks run on this machine: 1 outside a job.
unsigned weft_rt_local_ranks(void);

// Which of them this is, counting from 0.
unsigned weft_rt_local_rank(void);

#endif
