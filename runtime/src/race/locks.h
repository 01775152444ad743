// Sets of locks. A set is a number, and the empty one is 0.
#ifndef WEFT_RACE_LOCKS_H
#define WEFT_RACE_LOCKS_H

#include "order.h"

// Reports whether a lock keeps the holders of two sets apart. One that was held at the spawn between them does not.
bool weft_rt_race_excludes(uint32_t left, uint32_t right, uint32_t at_spawn);

// Reports whether `whole` has each lock of `part`, at least as exclusively.
bool weft_rt_race_has_all(uint32_t whole, uint32_t part);

// An atomic write to a word releases the spin lock that it may be.
void weft_rt_race_atomic_write(const void *word);

// The running task ends, and its parent goes on with the locks that it held at the spawn.
void weft_rt_race_restore_locks(uint32_t locks);

#endif
