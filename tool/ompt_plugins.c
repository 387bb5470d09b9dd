// Keeps those libraries of the runtime loaded that it would unload while it still needs them for a tool.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "ompt.h"
#include "ompt_quirks.h"

struct plugins {
  size_t count;
  const char *paths[16];
};

static int note_plugin(struct dl_phdr_info *module, size_t size UNUSED, void *data) {
  struct plugins *found = data;
  if (is_unloaded_too_early(module->dlpi_name)) found->paths[found->count++] = module->dlpi_name;
  return found->count == COUNT(found->paths);
}

void plugins_keep_loaded(void) {
  int saved_errno = errno;
  struct plugins found = {0};
  dl_iterate_phdr(note_plugin, &found); // dlopen inside it could deadlock with another thread's
  for (size_t i = 0; i < found.count; i++) dlopen(found.paths[i], RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  errno = saved_errno;
}
