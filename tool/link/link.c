// libomptel-link.so, which `omptel run` preloads where the system lacks libomp.so
// and the offloading program is not known in advance. libomptarget opens libomp by
// that name to reach the tool. Here the name leads to the libomp that the process
// has loaded, which no one symbolic link could promise for all of a script's programs.
//
// dlopen must end in a tail call, because the loader searches by the caller's RUNPATH.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <string.h>

static int find_libomp(struct dl_phdr_info *module, size_t size __attribute__((unused)), void *path) {
  if (!strstr(module->dlpi_name, "/libomp.so.")) return 0;
  *(const char **)path = module->dlpi_name;
  return 1;
}

__attribute__((noinline)) static const char *resolve(const char *name) {
  if (name && !strcmp(name, "libomp.so")) dl_iterate_phdr(find_libomp, &name);
  return name;
}

void *dlopen(const char *name, int flags) {
  void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
  return next(resolve(name), flags);
}
