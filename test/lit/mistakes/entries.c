// --check sees a kernel's arguments through each entry that Intel's compilers launch by, and says when it has not.
// DEFINE: %{cc} = %cc -g %s -o %t -Wl,--wrap=__tgt_target_kernel
// DEFINE: %{check} = rm -rf %t.trace && omptel run -q --check -o %t.trace %t && mistakes %t.trace | FileCheck %s
// RUN: %{cc} -DLAUNCH='__tgt_target_mapper(ARRAYS)' && %{check} --implicit-check-not=warning
// RUN: %{cc} -DLAUNCH='__tgt_target_teams_mapper(ARRAYS, teams, threads)' && %{check} --implicit-check-not=warning
// RUN: %{cc} -DLAUNCH='unseen(ident, device, teams, threads, entry, a)' && %{check} --check-prefix=UNSEEN
// CHECK: stale_device_data {{.*}} bytes=1 u:
// UNSEEN: warning: {{.*}} --check left out 1 region whose map clauses it could not see
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdint.h>

struct arguments {
  uint32_t version, count;
  void *bases, *starts, *sizes, *types, *names, *mappers;
};

#define ARRAYS ident, device, entry, (int)a->count, a->bases, a->starts, a->sizes, a->types, a->names, a->mappers
#define TYPES void *, int64_t, void *, int, void *, void *, void *, void *, void *, void *
int __tgt_target_mapper(TYPES), __tgt_target_teams_mapper(TYPES, int, int);

int __wrap___tgt_target_kernel(void *ident, int64_t device, int teams, int threads, void *entry, struct arguments *a) {
  Dl_info runtime;
  dladdr((void *)omp_target_is_present, &runtime);
  int (*unseen)(void *, int64_t, int, int, void *, void *) =
      dlsym(dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD), "__tgt_target_kernel");
  (void)unseen, (void)teams, (void)threads;
  return LAUNCH;
}

int main(void) {
  int u[10] = {0}, other[10] = {0};
#pragma omp target enter data map(to: u)
  u[0] = 1;
  // This makes no region, and its items must not pass for the kernel's.
#pragma omp target update to(other) device(omp_get_initial_device())
  // The older entries pass a kernel other arguments than clang's expects, so it uses none.
#pragma omp target map(u)
  {}
#pragma omp target exit data map(delete: u)
}
