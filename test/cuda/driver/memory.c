// Device memory and pinned host memory, which both come from the heap.
#include "mock.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over this list
static struct entry {
  struct entry *next;
  struct allocation allocation;
} *entries;

struct allocation allocation_at(const void *address) {
  struct allocation found = {0};
  pthread_mutex_lock(&lock);
  for (struct entry *entry = entries; entry && !found.bytes; entry = entry->next)
    if ((uintptr_t)address - (uintptr_t)entry->allocation.start < entry->allocation.bytes) found = entry->allocation;
  pthread_mutex_unlock(&lock);
  return found;
}

static CUresult allocate(void **memory, size_t bytes, bool pinned) {
  if (posix_memalign(memory, 256, bytes)) return CUDA_ERROR_OUT_OF_MEMORY;
  struct entry *entry = malloc(sizeof *entry);
  pthread_mutex_lock(&lock);
  *entry = (struct entry){entries, {*memory, bytes, pinned}};
  entries = entry;
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

// As the real driver may, this first waits for all work on the device.
static CUresult release(void *memory) {
  await_device(current_device());
  pthread_mutex_lock(&lock);
  struct entry **link = &entries;
  while (*link && (*link)->allocation.start != memory) link = &(*link)->next;
  struct entry *entry = *link;
  if (entry) *link = entry->next;
  pthread_mutex_unlock(&lock);
  if (!entry) return CUDA_ERROR_INVALID_VALUE;
  free(memory);
  free(entry);
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate((void **)memory, bytes, false);
}

CUresult cuMemAllocHost(void **memory, size_t bytes) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate(memory, bytes, true);
}

CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned flags) {
  LOG_CALL("bytes=%zu", bytes);
  return allocate((void **)memory, bytes, true);
}

CUresult cuMemFree(CUdeviceptr memory) {
  LOG_CALL();
  return release((void *)memory);
}

CUresult cuMemFreeHost(void *memory) {
  LOG_CALL();
  return release(memory);
}
