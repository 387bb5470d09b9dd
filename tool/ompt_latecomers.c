// Holds back a thread that offloads while another is ending the process.
// Without the tool, the process would be gone before the thread came this far.
// With the tool's wait it is not, and the runtime would abort for want of an image.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "ompt_callbacks.h"

// In case the rest of the exit waits for a thread that is held.
#define LONGEST_EXIT (2 * SECOND)

// A time of the journal, or 0 before the exit. It orders no other memory.
READ_MOSTLY uint64_t latecomers_held_until;
static THREAD_LOCAL bool is_exiting_thread;

struct images {
  size_t count;
  char *paths[1024];
};

static int note_image(struct dl_phdr_info *module, size_t size UNUSED, void *data) {
  struct images *found = data;
  if (is_host_plugin_image(module->dlpi_name)) found->paths[found->count++] = strdup(module->dlpi_name);
  return found->count == COUNT(found->paths);
}

// A thread that is inside a kernel of the host plugin cannot be held, so its code must stay.
void latecomers_keep_images(void) {
  int saved_errno = errno;
  struct images found = {0};
  dl_iterate_phdr(note_image, &found); // which holds a lock that dlopen must not wait for
  for (size_t i = 0; i < found.count; i++) {
    if (found.paths[i]) dlopen(found.paths[i], RTLD_LAZY | RTLD_NOLOAD);
    free(found.paths[i]);
  }
  errno = saved_errno;
}

void latecomers_hold(void) {
  is_exiting_thread = true;
  __atomic_store_n(&latecomers_held_until, UINT64_MAX, __ATOMIC_RELAXED);
}

void latecomers_release_soon(void) {
  __atomic_store_n(&latecomers_held_until, journal_now() + LONGEST_EXIT, __ATOMIC_RELAXED);
}

static bool holding(void) { return journal_now() < __atomic_load_n(&latecomers_held_until, __ATOMIC_RELAXED); }

void latecomer_wait(void) {
  if (is_exiting_thread || !holding()) return;
  int saved_errno = errno;
  if (!recorder_is_open()) file_count_lost(true);
  while (holding()) usleep(10000);
  errno = saved_errno;
}
