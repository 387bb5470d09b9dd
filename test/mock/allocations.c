// The list of allocations, and what a kernel does to those that it is given.
#include "common.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // over this list
static struct entry {
  struct entry *next;
  struct allocation allocation;
} *entries;

void *allocation_make(size_t bytes, int device) {
  void *memory;
  if (posix_memalign(&memory, 256, bytes)) return NULL;
  struct entry *entry = malloc(sizeof *entry);
  pthread_mutex_lock(&lock);
  *entry = (struct entry){entries, {memory, bytes, device}};
  entries = entry;
  pthread_mutex_unlock(&lock);
  return memory;
}

bool allocation_free(void *start) {
  pthread_mutex_lock(&lock);
  struct entry **link = &entries;
  while (*link && (*link)->allocation.start != start) link = &(*link)->next;
  struct entry *entry = *link;
  if (entry) *link = entry->next;
  pthread_mutex_unlock(&lock);
  if (!entry) return false;
  free(start);
  free(entry);
  return true;
}

struct allocation allocation_at(const void *address) {
  struct allocation found = {0};
  pthread_mutex_lock(&lock);
  for (struct entry *entry = entries; entry && !found.bytes; entry = entry->next)
    if ((uintptr_t)address - (uintptr_t)entry->allocation.start < entry->allocation.bytes) found = entry->allocation;
  pthread_mutex_unlock(&lock);
  return found;
}

// Each argument is one word, and the first is the runtime's own.
struct touched touched_by(void *const *arguments, size_t bytes) {
  struct touched touched = {0};
  size_t room = sizeof touched.first_of / sizeof *touched.first_of - 1;
  for (size_t i = 1, found = 0; settings.touch && i < bytes / sizeof *arguments && found < room; i++) {
    struct allocation allocation = allocation_at(arguments[i]);
    if (allocation.bytes >= sizeof(double)) touched.first_of[found++] = (double *)allocation.start;
  }
  return touched;
}

void touch(const struct touched *touched) {
  for (double *const *first = touched->first_of; *first; first++) ++**first;
}
