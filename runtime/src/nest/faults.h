// Catches the faults of code that runs speculatively. One loop at a time may do so.
#ifndef WEFT_FAULTS_H
#define WEFT_FAULTS_H

#include <setjmp.h>
#include <stdbool.h>

// Installs the handlers, unless another loop has them, and puts the earlier ones back.
bool weft_rt_catch_faults(void);
void weft_rt_release_faults(void);

// Makes a fault of the calling thread jump to a checkpoint, or with null no longer. It fails if the thread blocks them.
bool weft_rt_jump_on_fault(jmp_buf *checkpoint);

#endif
