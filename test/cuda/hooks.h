// What the mock driver tells a mock libcupti, which sets these two pointers.
// The real pair talk through a private table.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Called on the caller's thread, as a launch or a copy is entered and as it is left.
// id is CUPTI's callback id for that driver function.
extern void (*mock_on_call)(int id, int leaving, uint32_t correlation);

// Called on a stream's thread when the work of such a call is done, before anyone can see that it is.
// name is kernel, h2d, d2h, d2d, peer or memset. Times are CLOCK_MONOTONIC's nanoseconds.
// Only a kernel has a grid and a block.
extern void (*mock_on_work)(const char *name, uint32_t correlation, int device, int stream, size_t bytes, uint64_t start,
                            uint64_t end, unsigned grid, unsigned block);
