#define _GNU_SOURCE
#include "original.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

struct nth_module {
  int left;
  unsigned long long loads; // how many modules were ever loaded
  char path[PATH_MAX];
};

static int visit(struct dl_phdr_info *module, size_t size __attribute__((unused)), void *data) {
  struct nth_module *m = data;
  m->loads = module->dlpi_adds;
  if (m->left--) return 0;
  snprintf(m->path, sizeof m->path, "%s", module->dlpi_name);
  return 1;
}

static bool is_own(const void *symbol) {
  Dl_info own, other;
  return dladdr((const void *)is_own, &own) && dladdr(symbol, &other) && own.dli_fbase == other.dli_fbase;
}

// RTLD_NEXT does not see a library that came with one opened by RTLD_LOCAL, as Python's modules are.
static void *search_modules(const char *name) {
  struct nth_module m;
  for (int n = 1; m.left = n, dl_iterate_phdr(visit, &m); n++) {
    void *module = dlopen(m.path, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = module ? dlsym(module, name) : NULL;
    if (symbol && !is_own(symbol)) return symbol; // the module stays open, for the cache
    if (module) dlclose(module);
  }
  return NULL;
}

void *original_search(struct original *cache, const char *name) {
  struct nth_module first;
  first.left = 0;
  dl_iterate_phdr(visit, &first);
  if (first.loads == __atomic_load_n(&cache->missing_at, __ATOMIC_RELAXED)) return NULL;
  int saved_errno = errno;
  void *symbol = dlsym(RTLD_NEXT, name) ?: search_modules(name);
  dlerror();
  if (symbol)
    __atomic_store_n(&cache->symbol, symbol, __ATOMIC_RELAXED);
  else
    __atomic_store_n(&cache->missing_at, first.loads, __ATOMIC_RELAXED);
  errno = saved_errno;
  return symbol;
}
