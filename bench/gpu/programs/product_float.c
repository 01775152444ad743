#define REAL float
#define MULTIPLY multiply_floats
#include "product.h"
