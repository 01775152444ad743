/* Stops clang at once, so that weft learns that this file has graphs at no cost to those that do not. */
#include <weft compiles this hpvm file again>
