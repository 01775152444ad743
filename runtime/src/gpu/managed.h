// What the malloc family shares with C++'s operators. All leave errno and the CUDA context as they were.
#ifndef WEFT_MANAGED_H
#define WEFT_MANAGED_H

#include <stdbool.h>
#include <stddef.h>

// Returns null if the host must serve the request, for lack of a card or of room on it.
void *weft_rt_from_card(size_t bytes, size_t align);

// Frees the memory if it is managed, and tells whether it was.
bool weft_rt_to_card(void *memory);

// Notes that the host has served a request, unless the memory is null, and returns it.
void *weft_rt_on_host(void *memory);

#endif
