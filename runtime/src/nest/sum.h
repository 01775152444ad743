// Long floating-point sums that keep their order.
#ifndef WEFT_SUM_H
#define WEFT_SUM_H

#include "../abi.h"

// Reports whether a loop may have its sum added so. That can raise exceptions which the loop would not.
WEFT_PUBLIC int64_t weft_rt_may_sum(void);

// These return what adding the count terms to total gives, one after the other. A term is x[i], or if y is not
// null, x[i] * y[i] in a fused multiply-add. *debt grows with the terms that had to be added one by one, and
// shrinks, down to 0, with the others. x and y lie in one array, whose terms are left in any order.
WEFT_PUBLIC double weft_rt_sum_f64(double total, double *x, double *y, int64_t count, int64_t *debt);
WEFT_PUBLIC float weft_rt_sum_f32(float total, float *x, float *y, int64_t count, int64_t *debt);

#endif
