// A mock of NVIDIA's libcupti.so.12, over the mock driver. NVIDIA's own headers declare its functions and
// lay out its records. As documented there, a record takes its place in a buffer when the driver is called,
// an ordinary flush hands over only buffers whose work has all ended, and records come in any order.
//
//   MOCK_CUPTI_VERSION=28  the answer of cuptiGetVersion
//   MOCK_CUPTI_FAULT=      one of:
//     late     only a forced flush hands buffers over
//     drops    every second kernel's record is dropped, and counted
//     zeros    every second kernel's record has the times 0
//     staged   a copy between devices has two records, as one through the host does
//     hangs    no flush returns
//     taken    there is another subscriber, and any further call aborts
//     refuses  cuptiSubscribe answers CUPTI_ERROR_NOT_INITIALIZED, and any further call aborts
//     mig      no activity can be enabled
#pragma once
#include <cupti.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

// cupti.c
bool has_fault(const char *name);
void require_subscriber(void); // aborts unless this very process has subscribed
uint64_t timestamp_at(uint64_t monotonic_ns);

// cupti_activity.c
void activity_called(CUpti_CallbackId id, uint32_t correlation);
void activity_ended(const char *name, uint32_t correlation, int device, int stream, size_t bytes, uint64_t start, uint64_t end,
                    unsigned grid, unsigned block);

#pragma GCC visibility pop
