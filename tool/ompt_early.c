// Keeps a process alive whose libomp starts the tool before libomptarget has started itself. That happens
// if a library's constructor uses OpenMP, or if the program is linked with libomptarget and has no image.
//
// To initialize any tool, libomp asks for the number of devices, and from LLVM 19 on libomptarget then follows a
// null pointer. So libomptel-early.so answers in its place, with the 0 that it would give at its own start.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unwind.h>

#include "ompt.h"
#include "ompt_quirks.h"

static int (**shims_count)(void), (*runtimes_count)(void);

struct search {
  const void *module;
  int frames;
  bool found;
};

static _Unwind_Reason_Code find_module(struct _Unwind_Context *context, void *data) {
  enum { MOST_FRAMES = 32 };
  struct search *s = data;
  Dl_info frame;
  s->found = dladdr((const void *)_Unwind_GetIP(context), &frame) && frame.dli_fbase == s->module;
  return s->found || ++s->frames == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void *open_beside_library(const char *name, int flags) {
  Dl_info self;
  char path[PATH_MAX];
  const char *slash = dladdr(&shims_count, &self) ? strrchr(self.dli_fname, '/') : NULL;
  if (!slash) return NULL;
  snprintf(path, sizeof path, "%.*s/%s", (int)(slash - self.dli_fname), self.dli_fname, name);
  return dlopen(path, flags);
}

static int find_libomptarget(struct dl_phdr_info *module, size_t size UNUSED, void *path) {
  *(const char **)path = module->dlpi_name;
  return strstr(module->dlpi_name, "/libomptarget.so") != NULL;
}

// Returns libomptarget, if libomp will ask that. It does not if it is global itself, and libomptarget is not.
static void *open_libomptarget(void) {
  const char *path;
  if (!dl_iterate_phdr(find_libomptarget, &path)) return NULL;
  if (dlsym(RTLD_DEFAULT, "__kmpc_fork_call") && !dlsym(RTLD_DEFAULT, STARTER_OF_LLVM_19)) return NULL;
  return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
}

static bool may_be_unstarted(void *libomptarget) {
  Dl_info runtime;
  void *starter = dlsym(libomptarget, STARTER_OF_LLVM_19);
  if (!starter || dlsym(libomptarget, "__tgt_get_num_devices") || !dladdr(starter, &runtime)) return false;
  struct search caller = {.module = runtime.dli_fbase};
  _Unwind_Backtrace(find_module, &caller);
  return !caller.found;
}

static bool stand_in(void) {
  void *libomptarget = open_libomptarget();
  if (!libomptarget) return true;
  if (may_be_unstarted(libomptarget)) *(void **)&runtimes_count = dlsym(libomptarget, "omp_get_num_devices");
  if (!runtimes_count) {
    dlclose(libomptarget);
    return true;
  }
  void *shim = open_beside_library("libomptel-early.so", RTLD_NOW | RTLD_GLOBAL);
  if (shim) shims_count = dlsym(shim, "omptel_count_devices");
  return shims_count;
}

bool early_start_begins(void) {
  bool is_safe = stand_in();
  dlerror();
  return is_safe;
}

void early_start_ends(void) {
  if (shims_count) *shims_count = runtimes_count;
}
