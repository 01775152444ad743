// Memory for the detector, which cannot call malloc, and the lock for the tables that all threads share.
#ifndef WEFT_RACE_SUPPORT_H
#define WEFT_RACE_SUPPORT_H

#include "race_abi.h"

// Returns zeroed pages that cost nothing until they are touched. If there are none, the program ends.
void *weft_rt_race_map(size_t size);

// Returns an array, which may have moved, with room for element number `index`. New elements are zero.
void *weft_rt_race_grow(void *array, size_t *capacity, size_t index, size_t size);
#define WEFT_MAKE_ROOM(list, index)                                                                     \
  do {                                                                                                  \
    if ((index) >= (list).capacity)                                                                     \
      (list).at = weft_rt_race_grow((list).at, &(list).capacity, index, sizeof *(list).at);             \
  } while (0)

// Locking fails if the thread holds the lock already, as it may in a signal handler.
bool weft_rt_race_lock(void);
void weft_rt_race_unlock(void);

#endif
