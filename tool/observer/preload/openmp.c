// The OpenMP runtime's calls for which OMPT has no event, or none at the right moment.
#include <time.h>

#include "preload.h"

// Tasks. Whether the host touches a nowait region's data too early must not depend on which of them is faster. So
// the thread that makes the region lets it run to its end, as OpenMP allows, and the observer keeps it marked.

int __kmpc_omp_taskyield(void *place, int thread, int part);

static THREAD_LOCAL const void *task_maker;

const void *omptel_task_maker(const void *code) {
  extern const char __ehdr_start[] __attribute__((visibility("hidden"))), etext[] __attribute__((visibility("hidden")));
  return (const char *)code >= __ehdr_start && (const char *)code < etext ? task_maker : code;
}

// The region may wait for a task of the host, which this thread then runs. It may also wait for something that
// this thread has yet to do, so the thread goes on when nothing has happened for some seconds.
static void let_region_end(void *place, int thread, __typeof__(&__kmpc_omp_taskyield) yield) {
  enum { NAP = 200000, NAPS_BEFORE_HELPING = 10, MOST_NAPS = 10000 }; // a nap is in nanoseconds
  uintptr_t seen = 0;
  for (int naps = 0; naps < MOST_NAPS; naps++) {
    uintptr_t progress = OBSERVE(PROGRESS, 0);
    if (!progress) return;
    if (progress != seen) naps = 0;
    seen = progress;
    if (naps >= NAPS_BEFORE_HELPING) yield(place, thread, 0);
    nanosleep(&(struct timespec){0, NAP}, NULL);
  }
}

int __kmpc_omp_task(void *place, int thread, void *task) {
  task_maker = __builtin_return_address(0);
  int result = NEXT(__kmpc_omp_task)(place, thread, task);
  let_region_end(place, thread, NEXT(__kmpc_omp_taskyield));
  return result;
}

int __kmpc_omp_task_with_deps(void *place, int thread, void *task, int count, void *list, int more, void *other) {
  task_maker = __builtin_return_address(0);
  int result = NEXT(__kmpc_omp_task_with_deps)(place, thread, task, count, list, more, other);
  let_region_end(place, thread, NEXT(__kmpc_omp_taskyield));
  return result;
}

// A copy within the host. The last call must be a tail call, so that the runtime sees the program's.
int omp_get_initial_device(void);

int omp_target_memcpy(char *to, const char *from, size_t bytes, size_t to_offset, size_t from_offset, int to_device,
                      int from_device) {
  static int (*initial_device)(void); // orders no other memory
  if (!initial_device) initial_device = NEXT(omp_get_initial_device);
  if (to && from && to_device == from_device) {
    int host = initial_device();
    if (to_device == host) OBSERVE(HOST_COPY, (uintptr_t)from + from_offset, (uintptr_t)to + to_offset, bytes);
  }
  return NEXT(omp_target_memcpy)(to, from, bytes, to_offset, from_offset, to_device, from_device);
}

// OMPT has these only from LLVM 20 on, and without the offset.
int omp_target_associate_ptr(const char *host, const char *on_device, size_t bytes, size_t offset, int device) {
  if (host && on_device && bytes)
    OBSERVE(MAP, (uintptr_t)device, (uintptr_t)host, (uintptr_t)on_device + offset, bytes);
  return NEXT(omp_target_associate_ptr)(host, on_device, bytes, offset, device);
}

int omp_target_disassociate_ptr(const char *host, int device) {
  OBSERVE(UNMAP, (uintptr_t)device, (uintptr_t)host);
  return NEXT(omp_target_disassociate_ptr)(host, device);
}
