/* Stops clang at once, so that weft learns that this file is Cilk at no cost to those that are not. */
#include <weft compiles this cilk file again>
