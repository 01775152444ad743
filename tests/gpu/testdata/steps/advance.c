// A step that has no loop of its own.
#include "steps.h"

void advance(Grid *g) {
  smooth(g->now, g->next, g->side);
  copy_back(g->now, g->next, g->side);
}
