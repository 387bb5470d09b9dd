// The ranges that a program names: with NVTX, ROCTx or omp_control_tool.
//
// A thread lists the ranges that it has open. A task that has none of its own
// lies in the range in which it was made. So that this costs no record, the data
// of a task or a parallel region without an id holds a *reference*, marked by
// TASK_INHERITS: the id of that range, or of a recorded task that lies in it.
// correlate/range.go follows the references.
#ifndef OMPTEL_RANGE_H
#define OMPTEL_RANGE_H

#include "journal_writer.h"
#include "range_shim.h"

#pragma GCC visibility push(hidden)

enum {
  RANGE_NAME_MAX = 256,  // bytes; correlate/range.go takes a name of this length as cut
  RANGE_DOMAIN_MAX = 64, // bytes
  RANGE_DOMAINS = 256,
};

// Pushes and pops pair within a domain. NVTX's named domains follow these three.
enum { DOMAIN_CONTROL, DOMAIN_ROCTX, DOMAIN_NVTX, DOMAIN_FIRST_NAMED };

struct range_label {
  const char *name, *domain_name; // either may be NULL
  unsigned domain;                // less than RANGE_DOMAINS
};

// range_shim.c
int range_control(uint64_t command, const char *name); // returns the answer of omp_control_tool

// range_thread.c. A push and a pop return the range's depth in its domain, from 0, or -1.
int range_push(struct range_label label);
int range_pop(unsigned domain);
uint64_t range_start(struct range_label label); // returns the id that ends it, on any thread
void range_end(uint64_t id);
void range_count(int step); // notes something that the trace will lack

void ranges_init(lookup_fn lookup); // NULL when the runtime has finalized
void ranges_catch_up(void);          // records the thread's ranges that opened while nothing was recorded
void ranges_record_counts_locked(void);
void ranges_after_fork(void);

extern bool ranges_seen; // a flag that orders no other memory
extern THREAD_LOCAL const tool_data *initial_task; // the thread's own, if it has one
void range_hand_down(const tool_data *task, tool_data *made); // to a task or a parallel region
void range_record_reference(struct thread *t, const tool_data *task);

INLINE bool has_ranges(void) { return UNLIKELY(__atomic_load_n(&ranges_seen, __ATOMIC_RELAXED)); }

// An implicit task lies in the range of its parallel region.
void range_team_has_id(uint64_t id, uint64_t value_before);
void range_implicit_task_begins(const tool_data *parallel, tool_data *task);
void range_implicit_task_ends(void);

// Call this before the record of something that the task does. NULL is the thread's current task.
INLINE void note_range(struct thread *t, const tool_data *task) {
  if (has_ranges()) range_record_reference(t, task);
}

#pragma GCC visibility pop

#endif
