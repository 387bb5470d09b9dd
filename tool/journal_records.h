// Code generated from internal/journal/schema by go generate. DO NOT EDIT.
//
// NAME_RECORD(.field = value, ...) makes a record, in which the fields that are
// not given are 0. NAME_END_RECORD makes one with only the fields of an end.
#ifndef OMPTEL_JOURNAL_RECORDS_H
#define OMPTEL_JOURNAL_RECORDS_H

#include <stddef.h>
#include <stdint.h>

struct record {
  int type;
  size_t count;
  const uint64_t *fields; // lives as long as the block that made the record
  int variant;            // is added to the type
};

#define MAKE_RECORD(type, layout, ...)                              \
  ((struct record){type, sizeof(union layout) / sizeof(uint64_t), \
                   (const union layout){.named = {__VA_ARGS__}}.all, 0})

enum {
  RECORD_TARGET = 1,
  RECORD_SUBMIT = 2,
  RECORD_TASK = 3,
  RECORD_DATA_OP = 4, // and the next 3
  RECORD_DEPEND = 8,
  RECORD_STACK = 9,
  RECORD_PARALLEL = 10,
  RECORD_IMPLICIT = 11,
  RECORD_SWITCH = 12,
  RECORD_WAIT = 13,
  RECORD_MODULE = 14,
  RECORD_SITE = 15,
  RECORD_DEVICE = 16,
  RECORD_LOAD = 17,
  RECORD_REGISTER = 18,
  RECORD_CONTROL = 19,
  RECORD_STATE = 20,
  RECORD_JOIN = 21,
  RECORD_CONTENT = 22,
  RECORD_TRACING = 23,
  RECORD_CLOCK = 24,
  RECORD_DEVICE_OP = 25,
  RECORD_DELIVERED = 26,
  RECORD_DRIVER_CALL = 27,
  RECORD_CUPTI_ATTEMPT = 28,
  RECORD_RANGE = 29,
  RECORD_ITEM = 30,
  RECORD_ARRAY = 31,
  RECORD_ACCESS = 32,
  RECORD_HSA_ATTEMPT = 33,
  RECORD_DECLARED = 34,
  RECORD_MPI = 35,
};

// The role: what a site's address points to.
enum { ROLE_CALL = 0, ROLE_PRAGMA = 1, ROLE_GLOBAL = 2, ROLE_NAME = 3, ROLE_DATA = 4, ROLE_CODE = 5 };

// The registrar: the language that registered a callback.
enum { REGISTRAR_GO = 1, REGISTRAR_C = 2 };

// The stage: how far a recording's end has come.
enum { STAGE_FINALIZED = 1, STAGE_STOPPED = 2, STAGE_CLOSED = 3 };

// The cupti: what came of the attempt to use CUPTI.
enum { CUPTI_USED = 1, CUPTI_OFF = 2, CUPTI_NO_DRIVER = 3, CUPTI_NOT_FOUND = 4, CUPTI_UNLOADABLE = 5, CUPTI_TOO_NEW = 6, CUPTI_TAKEN = 7, CUPTI_FAILED = 8, CUPTI_FORKED = 9 };

// The hsa: what came of the attempt to use the HSA runtime's profiling.
enum { HSA_USED = 1, HSA_OFF = 2, HSA_NOT_LOADED = 3, HSA_TAKEN = 4, HSA_UNKNOWN = 5, HSA_OTHER_RUNTIME = 6, HSA_FAILED = 7, HSA_FORKED = 8 };

// The driver: whose records give a device's times, where OMPT's do not.
enum { DRIVER_NONE = 0, DRIVER_CUPTI = 1, DRIVER_HSA = 2 };

// The step: what a range record says.
enum { STEP_PUSH = 1, STEP_START = 2, STEP_ABANDON = 3, STEP_ENTER = 4, STEP_INHERIT = 5, STEP_STRAY = 6, STEP_EXCESS = 7, STEP_EARLY = 8, STEP_UNNAMED = 9 };

// The check: a step in the life of a mapping that is checked, or why it could not be.
enum { CHECK_MAPPED = 1, CHECK_GLOBAL = 2, CHECK_UNMAPPED = 3, CHECK_TO_DEVICE = 4, CHECK_FROM_DEVICE = 5, CHECK_ARRIVED = 6, CHECK_FETCHED = 7, CHECK_BYPASSED = 8, CHECK_GIVEN = 9, CHECK_ENTERED = 10, CHECK_EXITED = 11, CHECK_NO_MEMORY = 12, CHECK_GONE = 13, CHECK_REFUSED = 14, CHECK_UNAWAITED = 15, CHECK_BEGUN = 16, CHECK_DECLARED = 17, CHECK_IN_MODULE = 18, CHECK_FREED = 19, CHECK_RETURNED = 20 };

// The seen: what the observer has seen, or why it could not.
enum { SEEN_NEED_TO_DEVICE = 1, SEEN_NEED_TO_HOST = 2, SEEN_STALE = 3, SEEN_DROPPED = 4, SEEN_UNSET = 5, SEEN_LOST = 6, SEEN_OUTSIDE = 7, SEEN_UNMAPPED = 8, SEEN_TOO_LONG = 9, SEEN_HOST_POINTER = 10, SEEN_DEVICE_POINTER = 11, SEEN_FREED = 12, SEEN_RETURNED = 13, SEEN_UNAWAITED = 14, SEEN_UNKNOWN_INSTRUCTION = 15, SEEN_NO_MEMORY = 16, SEEN_NO_ROOM = 17, SEEN_GPU = 18, SEEN_RESTORED = 19, SEEN_HOST_READ = 20, SEEN_HOST_WRITE = 21, SEEN_KERNEL_WRITE = 22, SEEN_VALUES = 23, SEEN_FIRST_MAPPED = 24, SEEN_RAN = 25 };

// Type 1: a target construct.
union target_fields {
  struct { uint64_t id, kind, site, device, task, target_task, stack; } named;
  uint64_t all[7];
};
#define TARGET_RECORD(...) MAKE_RECORD(RECORD_TARGET, target_fields, __VA_ARGS__)
union target_end_fields {
  struct { uint64_t id, kind; } named;
  uint64_t all[2];
};
#define TARGET_END_RECORD(...) MAKE_RECORD(RECORD_TARGET, target_end_fields, __VA_ARGS__)

// Type 2: the launch of a kernel.
union submit_fields {
  struct { uint64_t id, region, teams; } named;
  uint64_t all[3];
};
#define SUBMIT_RECORD(...) MAKE_RECORD(RECORD_SUBMIT, submit_fields, __VA_ARGS__)
union submit_end_fields {
  struct { uint64_t id; } named;
  uint64_t all[1];
};
#define SUBMIT_END_RECORD(...) MAKE_RECORD(RECORD_SUBMIT, submit_end_fields, __VA_ARGS__)

// Type 3: the creation of a task.
union task_fields {
  struct { uint64_t id, parent, flags, site, stack; } named;
  uint64_t all[5];
};
#define TASK_RECORD(...) MAKE_RECORD(RECORD_TASK, task_fields, __VA_ARGS__)

// Type 4: an allocation, a copy, or another data operation.
union data_op_fields {
  struct { uint64_t id, dest, optype, region, src, bytes, site, src_device, dest_device, task, variable, hashed, pinned, stack, map_type; } named;
  uint64_t all[15];
};
#define DATA_OP_RECORD(...) MAKE_RECORD(RECORD_DATA_OP, data_op_fields, __VA_ARGS__)
union data_op_end_fields {
  struct { uint64_t id, dest, optype; } named;
  uint64_t all[3];
};
#define DATA_OP_END_RECORD(...) MAKE_RECORD(RECORD_DATA_OP, data_op_end_fields, __VA_ARGS__)

// Type 8: one item of a depend clause.
union depend_fields {
  struct { uint64_t task, address, type; } named;
  uint64_t all[3];
};
#define DEPEND_RECORD(...) MAKE_RECORD(RECORD_DEPEND, depend_fields, __VA_ARGS__)

// Type 9: a call stack of the thread.
union stack_fields {
  struct { uint64_t number, cut; } named;
  uint64_t all[2];
};
#define STACK_RECORD(...) MAKE_RECORD(RECORD_STACK, stack_fields, __VA_ARGS__)

// Type 10: a parallel region.
union parallel_fields {
  struct { uint64_t id, task, flags, site; } named;
  uint64_t all[4];
};
#define PARALLEL_RECORD(...) MAKE_RECORD(RECORD_PARALLEL, parallel_fields, __VA_ARGS__)
union parallel_end_fields {
  struct { uint64_t id; } named;
  uint64_t all[1];
};
#define PARALLEL_END_RECORD(...) MAKE_RECORD(RECORD_PARALLEL, parallel_end_fields, __VA_ARGS__)

// Type 11: an implicit task.
union implicit_fields {
  struct { uint64_t task, parallel, flags, threads; } named;
  uint64_t all[4];
};
#define IMPLICIT_RECORD(...) MAKE_RECORD(RECORD_IMPLICIT, implicit_fields, __VA_ARGS__)
union implicit_end_fields {
  struct { uint64_t task; } named;
  uint64_t all[1];
};
#define IMPLICIT_END_RECORD(...) MAKE_RECORD(RECORD_IMPLICIT, implicit_end_fields, __VA_ARGS__)

// Type 12: a thread's move from one task to another.
union switch_fields {
  struct { uint64_t prior, status, next; } named;
  uint64_t all[3];
};
#define SWITCH_RECORD(...) MAKE_RECORD(RECORD_SWITCH, switch_fields, __VA_ARGS__)

// Type 13: a task's wait at a barrier, taskwait or taskgroup.
union wait_fields {
  struct { uint64_t task, kind, site; } named;
  uint64_t all[3];
};
#define WAIT_RECORD(...) MAKE_RECORD(RECORD_WAIT, wait_fields, __VA_ARGS__)

// Type 14: a program or library.
union module_fields {
  struct { uint64_t number, size, modified, image; } named;
  uint64_t all[4];
};
#define MODULE_RECORD(...) MAKE_RECORD(RECORD_MODULE, module_fields, __VA_ARGS__)

// Type 15: the address that a site's number stands for.
union site_fields {
  struct { uint64_t number, module, offset, role, address, bytes; } named;
  uint64_t all[6];
};
#define SITE_RECORD(...) MAKE_RECORD(RECORD_SITE, site_fields, __VA_ARGS__)

// Type 16: a device's initialize and finalize.
union device_fields {
  struct { uint64_t device; } named;
  uint64_t all[1];
};
#define DEVICE_RECORD(...) MAKE_RECORD(RECORD_DEVICE, device_fields, __VA_ARGS__)

// Type 17: the loading of an image.
union load_fields {
  struct { uint64_t device, bytes; } named;
  uint64_t all[2];
};
#define LOAD_RECORD(...) MAKE_RECORD(RECORD_LOAD, load_fields, __VA_ARGS__)

// Type 18: the registration of a callback.
union register_fields {
  struct { uint64_t event, answer, by; } named;
  uint64_t all[3];
};
#define REGISTER_RECORD(...) MAKE_RECORD(RECORD_REGISTER, register_fields, __VA_ARGS__)

// Type 19: a call of omp_control_tool.
union control_fields {
  struct { uint64_t command; } named;
  uint64_t all[1];
};
#define CONTROL_RECORD(...) MAKE_RECORD(RECORD_CONTROL, control_fields, __VA_ARGS__)

// Type 20: a step in the recording's end.
union state_fields {
  struct { uint64_t state, detail; } named;
  uint64_t all[2];
};
#define STATE_RECORD(...) MAKE_RECORD(RECORD_STATE, state_fields, __VA_ARGS__)

// Type 21: the end of a wait for the regions so far.
union join_fields {
  struct { uint64_t barrier; } named;
  uint64_t all[1];
};
#define JOIN_RECORD(...) MAKE_RECORD(RECORD_JOIN, join_fields, __VA_ARGS__)

// Type 22: the hash of what a copy carried, or a step of `OMPTEL_CHECK`.
union content_fields {
  struct { uint64_t id, hash, check, device, mapping, host, bytes, changed, first, last, unfilled, readable, variable, map_type, written, stack; } named;
  uint64_t all[16];
};
#define CONTENT_RECORD(...) MAKE_RECORD(RECORD_CONTENT, content_fields, __VA_ARGS__)

// Type 23: the time in which a device sends records.
union tracing_fields {
  struct { uint64_t device, driver; } named;
  uint64_t all[2];
};
#define TRACING_RECORD(...) MAKE_RECORD(RECORD_TRACING, tracing_fields, __VA_ARGS__)
union tracing_end_fields {
  struct { uint64_t device; } named;
  uint64_t all[1];
};
#define TRACING_END_RECORD(...) MAKE_RECORD(RECORD_TRACING, tracing_end_fields, __VA_ARGS__)

// Type 24: a reading of a device's clock.
union clock_fields {
  struct { uint64_t device, device_time, time, translated, translated_later; } named;
  uint64_t all[5];
};
#define CLOCK_RECORD(...) MAKE_RECORD(RECORD_CLOCK, clock_fields, __VA_ARGS__)

// Type 25: a device's own times of an operation.
union device_op_fields {
  struct { uint64_t id, start, end, optype, teams, device, threads, stream; } named;
  uint64_t all[8];
};
#define DEVICE_OP_RECORD(...) MAKE_RECORD(RECORD_DEVICE_OP, device_op_fields, __VA_ARGS__)

// Type 26: the time up to which a device has delivered the records of its work.
union delivered_fields {
  struct { uint64_t device, until, dropped; } named;
  uint64_t all[3];
};
#define DELIVERED_RECORD(...) MAKE_RECORD(RECORD_DELIVERED, delivered_fields, __VA_ARGS__)

// Type 27: a call by which an operation gave work to a GPU's driver.
union driver_call_fields {
  struct { uint64_t id, operation; } named;
  uint64_t all[2];
};
#define DRIVER_CALL_RECORD(...) MAKE_RECORD(RECORD_DRIVER_CALL, driver_call_fields, __VA_ARGS__)

// Type 28: what came of the attempt to use CUPTI.
union cupti_attempt_fields {
  struct { uint64_t outcome, version, driver; } named;
  uint64_t all[3];
};
#define CUPTI_ATTEMPT_RECORD(...) MAKE_RECORD(RECORD_CUPTI_ATTEMPT, cupti_attempt_fields, __VA_ARGS__)

// Type 29: a range that the program has named, or without an endpoint a note on ranges.
union range_fields {
  struct { uint64_t id, step, within, task, age, count, again; } named;
  uint64_t all[7];
};
#define RANGE_RECORD(...) MAKE_RECORD(RECORD_RANGE, range_fields, __VA_ARGS__)
union range_end_fields {
  struct { uint64_t id, step; } named;
  uint64_t all[2];
};
#define RANGE_END_RECORD(...) MAKE_RECORD(RECORD_RANGE, range_end_fields, __VA_ARGS__)

// Type 30: one thing that the thread's newest region maps, as libomptel-names.so saw it.
union item_fields {
  struct { uint64_t host, bytes, map_type, variable, mapper_parts; } named;
  uint64_t all[5];
};
#define ITEM_RECORD(...) MAKE_RECORD(RECORD_ITEM, item_fields, __VA_ARGS__)

// Type 31: the time in which the observer knows host memory as one array, with a begin only on the heap.
union array_fields {
  struct { uint64_t host, bytes; } named;
  uint64_t all[2];
};
#define ARRAY_RECORD(...) MAKE_RECORD(RECORD_ARRAY, array_fields, __VA_ARGS__)

// Type 32: like reads or writes that the observer has seen.
union access_fields {
  struct { uint64_t what, device, first, last, bytes, times, array, array_bytes, section, section_bytes, writes, in_part, other, values; } named;
  uint64_t all[14];
};
#define ACCESS_RECORD(...) MAKE_RECORD(RECORD_ACCESS, access_fields, __VA_ARGS__)

// Type 33: what came of the attempt to use the HSA runtime's profiling.
union hsa_attempt_fields {
  struct { uint64_t outcome; } named;
  uint64_t all[1];
};
#define HSA_ATTEMPT_RECORD(...) MAKE_RECORD(RECORD_HSA_ATTEMPT, hsa_attempt_fields, __VA_ARGS__)

// Type 34: a declare target variable or a requirement of a module that is loaded, as libomptel-names.so saw it.
union declared_fields {
  struct { uint64_t host, bytes, unified_memory; } named;
  uint64_t all[3];
};
#define DECLARED_RECORD(...) MAKE_RECORD(RECORD_DECLARED, declared_fields, __VA_ARGS__)

// Type 35: a call of MPI, or a run of like polls; without an endpoint, how far that has got.
union mpi_fields {
  struct { uint64_t slot, to, from, to_tag, from_tag, request, group, polls, busy, age, name, flags, stack; } named;
  uint64_t all[13];
};
#define MPI_RECORD(...) MAKE_RECORD(RECORD_MPI, mpi_fields, __VA_ARGS__)
union mpi_end_fields {
  struct { uint64_t slot, to, from, to_tag, from_tag, request, group, polls, busy, age; } named;
  uint64_t all[10];
};
#define MPI_END_RECORD(...) MAKE_RECORD(RECORD_MPI, mpi_end_fields, __VA_ARGS__)

#endif
