#include <stdlib.h>

unsigned generator[2];

void start_generator(void) { initstate(7, (char *)generator, sizeof generator); }
