// What the two files of the HSA source share.
#ifndef OMPTEL_DEVICE_HSA_H
#define OMPTEL_DEVICE_HSA_H

#include "base.h"
#include "hsa_spec.h"

#pragma GCC visibility push(hidden)

// device_hsa_work.c. These may be called in any state, and do nothing where that is not the right one.
void hsa_work_attach(rocr_root_table *table); // from here on calls pass through, and only queues are noted
void hsa_work_detach(void);                   // the runtime is shutting down, and is called no more
const void *hsa_work_queue_owner(void);       // the error callback of the thread's last queue, or NULL
// Begins to time the copies of operations, and their kernels in that owner's queues. Returns HSA's status.
int hsa_work_start(const void *owner);
void hsa_work_collect(void); // records the clock, and the times of all work that has ended
void hsa_work_after_fork(void);

#pragma GCC visibility pop

#endif
