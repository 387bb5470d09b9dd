// The parts of AMD's HSA runtime, libhsa-runtime64, that omptel uses, so that building needs no ROCm.
// test/lit/runtimes/amd/hsa-abi.cpp holds them against AMD's headers.
#ifndef OMPTEL_HSA_SPEC_H
#define OMPTEL_HSA_SPEC_H

#include <stdbool.h>
#include <stdint.h>

enum { ROCR_SUCCESS = 0, ROCR_TIMESTAMP = 2, ROCR_TIMESTAMP_FREQUENCY = 3 };

// The newest major versions of the tables. Older ones have the entries below in the same places.
enum { ROCR_NEWEST_ROOT = 3, ROCR_NEWEST_CORE = 2, ROCR_NEWEST_AMD = 2 };

typedef uint64_t rocr_agent, rocr_signal;

typedef struct {
  uint32_t type, features;
  void *packets;
  rocr_signal doorbell; // a store to it gives the device the packets up to that index
  uint32_t size;
} rocr_queue;

// A kernel's packet. A barrier has zeros in the place of its sizes.
typedef struct {
  uint16_t header, setup, workgroup[3], reserved;
  uint32_t grid[3]; // in threads
  uint64_t kernel[4];
  rocr_signal done;
} rocr_packet;

typedef struct {
  uint64_t start, end; // by ROCR_TIMESTAMP
} rocr_times;

typedef struct {
  uint32_t major, size, step, reserved;
} rocr_version;

// Every exported function jumps through these tables, whose entries a tool may replace.

typedef struct {
  rocr_version version;
  void *entries_0_to_1[2];
  int (*system_get_info)(int attribute, void *value);
  void *entries_3_to_6[4];
  int (*queue_create)(rocr_agent agent, uint32_t size, uint32_t type, void *on_error, void *data,
                      uint32_t private_bytes, uint32_t group_bytes, rocr_queue **queue);
  void *entry_8;
  int (*queue_destroy)(rocr_queue *queue);
  void *entries_10_to_37[28];
  int (*signal_destroy)(rocr_signal signal);
  void *entry_39;
  int64_t (*signal_load_scacquire)(rocr_signal signal);
  void (*signal_store_relaxed)(rocr_signal signal, int64_t value);
  void (*signal_store_screlease)(rocr_signal signal, int64_t value);
} rocr_core_table;

typedef struct {
  rocr_version version;
  void *entries_0_to_1[2];
  int (*profiling_set_profiler_enabled)(rocr_queue *queue, int enable);
  int (*profiling_async_copy_enable)(bool enable);
  int (*profiling_get_dispatch_time)(rocr_agent agent, rocr_signal signal, rocr_times *times);
  int (*profiling_get_async_copy_time)(rocr_signal signal, rocr_times *times);
  void *entries_6_to_14[9];
  int (*memory_async_copy)(void *to, rocr_agent to_agent, const void *from, rocr_agent from_agent, uint64_t bytes,
                           uint32_t count, const rocr_signal *awaited, rocr_signal done);
} rocr_amd_table;

typedef struct {
  rocr_version version;
  rocr_core_table *core;
  rocr_amd_table *amd;
} rocr_root_table;

#define ROCR_CORE_CALLS(X) \
  X(system_get_info) X(queue_create) X(queue_destroy) X(signal_destroy) X(signal_load_scacquire) \
  X(signal_store_relaxed) X(signal_store_screlease)
#define ROCR_AMD_CALLS(X) \
  X(profiling_set_profiler_enabled) X(profiling_async_copy_enable) X(profiling_get_dispatch_time) \
  X(profiling_get_async_copy_time) X(memory_async_copy)

#endif
