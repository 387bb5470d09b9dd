// An LD_AUDIT library that makes the system's unversioned libomp.so vanish.
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

unsigned la_version(unsigned version) { return version; }

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  const char *slash = strrchr(name, '/');
  int of_system = !strncmp(name, "/usr/lib", 8) || !strncmp(name, "/lib", 4);
  return slash && of_system && !strcmp(slash, "/libomp.so") ? NULL : (char *)name;
}
