/* This header needs no keywords, so it does not stop clang. */
#include "../../include/cilk/cilksan.h"
