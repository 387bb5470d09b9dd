// Finds a libcupti that fits the driver. It comes with the CUDA toolkit and not with
// the driver, so it is seldom on the loader's path. A library is opened only beside
// a driver, and its soname is checked before it is called: some versions crash in
// their first call when the driver is not what they expect.
#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device_cupti.h"
#include "journal.h"
#include "settings.h"

enum { OLDEST_MAJOR = 11, MAJORS_AHEAD = 2 };

// Where toolkits are: a variable with a pattern below it, or a pattern alone.
static const struct {
  const char *variable, *pattern;
} toolkits[] = {
    {"CUDA_HOME", ""},           {"CUDA_PATH", ""},      {"CUDA_ROOT", ""},
    {"CUDATOOLKIT_HOME", ""},    {"NVHPC_ROOT", "/cuda/*"}, {"CONDA_PREFIX", ""},
    {NULL, "/usr/local/cuda"},   {NULL, "/opt/cuda"},    {NULL, "/usr/local/cuda-*"},
    {NULL, "/opt/nvidia/hpc_sdk/*/*/cuda/*"},
};
static const char *const library_folders[] = {"extras/CUPTI/lib64", "lib64", "lib", "targets/*/lib"};

// The newest CUDA release that the driver supports, or 0 if the runtime has loaded no driver.
static int driver_release(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); // never closed, since CUPTI needs it
  int release = 0;
  int (*get_version)(int *) = driver ? (int (*)(int *))dlsym(driver, "cuDriverGetVersion") : NULL;
  return get_version && !get_version(&release) ? release : 0;
}

static void *open_library(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }

// An old toolkit's CUPTI may not know the GPU.
static int newest_first(const void *a, const void *b) { return strverscmp(*(char *const *)b, *(char *const *)a); }

static void *open_first_match(const char *pattern) {
  glob_t found;
  void *library = NULL;
  if (glob(pattern, 0, NULL, &found)) return NULL;
  qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, newest_first);
  for (size_t i = 0; i < found.gl_pathc && !library; i++) library = open_library(found.gl_pathv[i]);
  globfree(&found);
  return library;
}

// Looks on the loader's path, which also finds a copy that the program has loaded, and then in the toolkits.
static void *open_by_name(const char *name) {
  void *library = open_library(name);
  for (size_t i = 0; i < COUNT(toolkits) && !library; i++) {
    const char *root = toolkits[i].variable ? getenv(toolkits[i].variable) : "";
    if (!root || (toolkits[i].variable && !*root)) continue;
    for (size_t j = 0; j < COUNT(library_folders) && !library; j++) {
      char pattern[PATH_MAX];
      int length = snprintf(pattern, sizeof pattern, "%s%s/%s/%s", root, toolkits[i].pattern, library_folders[j], name);
      if (length < PATH_MAX) library = open_first_match(pattern);
    }
  }
  return library;
}

// Up to CUDA 11 the soname has the minor version too.
static void *open_major(int major) {
  char name[48];
  void *library = NULL;
  for (int minor = major == 11 ? 8 : 0; minor >= 0 && !library; minor--) {
    snprintf(name, sizeof name, major == 11 ? "libcupti.so.%d.%d" : "libcupti.so.%d", major, minor);
    library = open_by_name(name);
  }
  return library;
}

// Prefers the driver's own major version, and then older ones. A newer one is of use only for saying so.
static void *search(int driver_major) {
  void *library = NULL;
  for (int major = driver_major; major >= OLDEST_MAJOR && !library; major--) library = open_major(major);
  if (!library) library = open_by_name("libcupti.so");
  for (int ahead = 1; ahead <= MAJORS_AHEAD && !library; ahead++) library = open_major(driver_major + ahead);
  return library;
}

// The loader knows a loaded library by its soname, whatever its file is called.
static bool has_major(void *library, int major) {
  char name[48];
  snprintf(name, sizeof name, "libcupti.so.%d", major);
  return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) == library;
}

// The major version in a library's soname if that is newer than the driver's, or else 0.
static int newer_major(void *library, int driver_major) {
  for (int major = driver_major + 1; major <= driver_major + MAJORS_AHEAD; major++)
    if (has_major(library, major)) return major;
  return 0;
}

static bool look_up(void *library, nv_interface *call) {
#define LOOK_UP(name) (call->name = (__typeof__(call->name))dlsym(library, "cupti" #name))
  // Tracing can do without these four.
  LOOK_UP(Unsubscribe);
  LOOK_UP(ActivityGetNumDroppedRecords);
  LOOK_UP(GetVersion);
  LOOK_UP(GetResultString);
  return LOOK_UP(Subscribe) && LOOK_UP(EnableCallback) && LOOK_UP(ActivityRegisterCallbacks) &&
         LOOK_UP(ActivityEnable) && LOOK_UP(ActivityFlushAll) && LOOK_UP(ActivityGetNextRecord) &&
         LOOK_UP(GetTimestamp);
}

static int unloadable(struct cupti *c) {
  const char *error = dlerror();
  snprintf(c->error, sizeof c->error, "%s", error ? error : "");
  return CUPTI_UNLOADABLE;
}

static int load(struct cupti *c) {
  c->driver = driver_release();
  if (!c->driver) return CUPTI_NO_DRIVER;
  void *library = settings.cupti_path ? open_library(settings.cupti_path) : search(c->driver / 1000);
  if (!library && !settings.cupti_path) return CUPTI_NOT_FOUND;
  struct link_map *module;
  snprintf(c->path, sizeof c->path, "%s",
           library && !dlinfo(library, RTLD_DI_LINKMAP, &module) ? module->l_name : settings.cupti_path ?: "");
  if (!library || !look_up(library, &c->call)) return unloadable(c);
  c->version = newer_major(library, c->driver / 1000) * 1000;
  uint32_t version;
  if (!c->version && c->call.GetVersion && !c->call.GetVersion(&version)) c->version = nv_cuda_release(version);
  if (c->version == NV_CUDA_11_8 && has_major(library, 12)) c->version = NV_CUDA_12_0_OR_1;
  // Within a major version a newer CUPTI mostly works, and says so where it does not.
  return c->version / 1000 > c->driver / 1000 ? CUPTI_TOO_NEW : CUPTI_USED;
}

int cupti_load(struct cupti *c) {
  int outcome = load(c);
  dlerror(); // the program's next call must not find an error of ours
  return outcome;
}
