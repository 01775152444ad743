// expf in the lanes of vectors.
#ifndef WEFT_EXP_H
#define WEFT_EXP_H

#include "../abi.h"

// Reports whether vector code may stand in for the program's expf, wherever the exact result is not next to a tie.
WEFT_PUBLIC int64_t weft_rt_may_exp(float (*function)(float));

#endif
