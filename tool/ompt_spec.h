// The part of the OpenMP tool interface that omptel uses, declared from the
// specification so that building needs no LLVM. test/lit/abi.c holds these
// declarations against an installed omp-tools.h.
#ifndef OMPTEL_OMPT_SPEC_H
#define OMPTEL_OMPT_SPEC_H

#include <stddef.h>
#include <stdint.h>

enum {
  OMPT_PARALLEL_BEGIN = 3,
  OMPT_PARALLEL_END = 4,
  OMPT_TASK_CREATE = 5,
  OMPT_TASK_SCHEDULE = 6,
  OMPT_IMPLICIT_TASK = 7,
  OMPT_TARGET = 8,
  OMPT_DATA_OP = 9,
  OMPT_SUBMIT = 10,
  OMPT_CONTROL_TOOL = 11,
  OMPT_DEVICE_INITIALIZE = 12,
  OMPT_DEVICE_FINALIZE = 13,
  OMPT_DEVICE_LOAD = 14,
  OMPT_SYNC_REGION_WAIT = 16,
  OMPT_DEPENDENCES = 18,
  OMPT_SYNC_REGION = 23,
  OMPT_TARGET_EMI = 33,
  OMPT_DATA_OP_EMI = 34,
  OMPT_SUBMIT_EMI = 35,
};

// An answer of ompt_set_callback below this one means that no call will come.
enum { OMPT_SET_SOMETIMES = 3 };

enum { OMPT_BEGIN = 1, OMPT_END = 2, OMPT_BEGINEND = 3 };

enum { OMPT_ENTER_DATA = 2, OMPT_EXIT_DATA = 3, OMPT_TARGET_NOWAIT = 9 };

enum {
  OMPT_OP_ALLOC = 1,
  OMPT_OP_TO_DEVICE = 2,
  OMPT_OP_FROM_DEVICE = 3,
  OMPT_OP_DELETE = 4,
  OMPT_OP_ASSOCIATE = 5,
  OMPT_OP_DISASSOCIATE = 6,
  OMPT_OP_TRANSFER = 7,
  OMPT_OP_MEMSET = 8,
  OMPT_OP_TRANSFER_RECT = 9,
  OMPT_OP_ASYNC = 16,
};

enum {
  OMPT_TASK_INITIAL = 0x1,
  OMPT_TASK_EXPLICIT = 0x4,
  OMPT_TASK_TARGET = 0x8,
  OMPT_TASK_TASKWAIT = 0x10,
  OMPT_TASK_UNDEFERRED = 0x08000000,
  OMPT_TASK_UNTIED = 0x10000000,
};

enum { OMPT_CONTROL_START = 1, OMPT_CONTROL_PAUSE, OMPT_CONTROL_FLUSH, OMPT_CONTROL_END };
enum { OMPT_CONTROL_SUCCESS = 0, OMPT_CONTROL_IGNORED = 1 };

enum { OMPT_SYNC_TASKWAIT = 5, OMPT_SYNC_TASKGROUP = 6, OMPT_SYNC_REDUCTION = 7 };

enum { OMPT_DEPEND_IN = 1, OMPT_DEPEND_SOURCE = 5, OMPT_DEPEND_SINK = 6, OMPT_DEPEND_INOUTSET = 7 };
enum { OMPT_DEPEND_ALL_MEMORY = 34 }; // and the next

// A frame with this flag is the application's, and not the runtime's.
enum { OMPT_FRAME_APPLICATION = 1 };

// The answer of ompt_get_task_info when it has filled in its results. omp-tools.h has no name for it.
enum { OMPT_TASK_INFO_AVAILABLE = 2 };
enum { OMPT_TASK_COMPLETE = 1, OMPT_TASK_YIELD = 2, OMPT_TASK_EARLY_FULFILL = 5, OMPT_TASK_SWITCH = 7 };

typedef union {
  uint64_t value;
  void *ptr;
} tool_data;

typedef struct {
  tool_data exit_frame, enter_frame;
  int exit_frame_flags, enter_frame_flags;
} task_frame;

typedef struct {
  tool_data variable;
  int type;
} dependence;

typedef void (*entry_point)(void);
typedef entry_point (*lookup_fn)(const char *name);
typedef int (*set_callback_fn)(int event, entry_point callback);
typedef int (*get_task_info_fn)(int level, int *flags, tool_data **task, task_frame **frame,
                                tool_data **parallel, int *thread_num);

// A device's record of a kernel or a data operation. Runtimes differ in its
// size, so a buffer is walked only by its cursor.
typedef struct {
  int type;
  uint64_t time, thread_id, target_id;
  union {
    struct {
      uint64_t host_op_id;
      int optype;
      void *src;
      int src_device;
      void *dest;
      int dest_device;
      size_t bytes;
      uint64_t end_time;
    } data_op;
    struct {
      uint64_t host_op_id;
      unsigned requested_teams, granted_teams;
      uint64_t end_time;
    } kernel;
  };
} device_record;

typedef void (*buffer_request_fn)(int device, void **buffer, size_t *bytes);
typedef void (*buffer_complete_fn)(int device, void *buffer, size_t bytes, uint64_t begin, int owned);

typedef struct {
  int (*set_trace_ompt)(void *device, unsigned enable, unsigned type);
  int (*start_trace)(void *device, buffer_request_fn, buffer_complete_fn);
  int (*flush_trace)(void *device);
  int (*stop_trace)(void *device);
  int (*advance_buffer_cursor)(void *device, void *buffer, size_t size, uint64_t current, uint64_t *next);
  device_record *(*get_record_ompt)(void *buffer, uint64_t current);
  uint64_t (*get_device_time)(void *device);
  double (*translate_time)(void *device, uint64_t time);
} tracing_interface;

typedef struct {
  int (*initialize)(lookup_fn lookup, int initial_device, tool_data *data);
  void (*finalize)(tool_data *data);
  tool_data data;
} start_result;

#endif
