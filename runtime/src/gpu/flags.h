// Whether the program can see the floating-point exception flags, which a kernel does not raise.
#ifndef WEFT_GPU_FLAGS_H
#define WEFT_GPU_FLAGS_H

#include <stdbool.h>

// Looks at the program and the libraries that are loaded now.
bool weft_rt_finds_flag_reader(void);

#endif
