// A mock of AMD's HSA runtime, libhsa-runtime64.so.1: enough for the AMDGPU plugin of LLVM 19 and 22.
// Each queue and each device's copy engine is a thread, and a kernel only takes time: its code never runs.
// The functions are declared by AMD's own headers. This file has what their definitions share.
#pragma once
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "../mock/common.h"

#pragma GCC visibility push(hidden)

// runtime.c

// Whether MOCK_HSA_FAULT has this value:
//
//   no_tools      tools are not loaded, as when rocprofiler-sdk has a client
//   new_table     the table of functions has a major version that no release has
//   slow_clock    the system's timestamps count 100 MHz
//   no_profiling  copies cannot be profiled
//   no_stamps     queues accept profiling, and write no times
bool has_fault(const char *name);

// Ends the program at a call that the real runtime may answer with a crash.
void require(bool condition, const char *what);
void require_running(void);

// A time of now_ns as HSA_SYSTEM_INFO_TIMESTAMP would have given it.
uint64_t system_time(uint64_t ns);

// tools.cpp

void tools_load(void);
void tools_unload(void);

// The real runtime exports each function as a jump through its table, in which a tool may replace it.
// These are the functions for which the mock does that too, under the names that they have in the table.
__typeof__(hsa_queue_create) queue_create;
__typeof__(hsa_queue_destroy) queue_destroy;
__typeof__(hsa_signal_destroy) signal_destroy;
__typeof__(hsa_signal_store_relaxed) signal_store;
__typeof__(hsa_amd_memory_async_copy) memory_async_copy;

// agents.c

int device_of(hsa_agent_t agent); // PINNED for the CPU

// signals.c

// As in the real runtime, a signal keeps the times of the last work that was profiled with it.
void signal_stamp(hsa_signal_t signal, uint64_t start, uint64_t end);
void signal_mark_copy(hsa_signal_t signal); // it may now be asked for a copy's times
void signal_await(hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t value);
void start_thread(void *(*function)(void *), void *argument);

// executables.c

size_t kernel_argument_bytes(uint64_t kernel_object);

#pragma GCC visibility pop
