#define REAL double
#define MULTIPLY multiply_doubles
#include "product.h"
