// For `omptel run --accesses`: starts the process again under the observer, once it turns out to offload.
// That is before its main function. So launchers, scripts and test drivers run at their own speed.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../observer_requests.h"
#include "globals.h"

// Their memory and their threads are not for Valgrind.
extern void __asan_init(void) __attribute__((weak)), __msan_init(void) __attribute__((weak)),
    __tsan_init(void) __attribute__((weak));

// Only constructors change these.
static const char *why_not = "late";
static bool libraries_are_ready, has_registered;

const char *omptel_why_unobserved(void) { return why_not; }

// Each image is an ELF file, after a header at most. A GPU's has another machine than this library has.
static bool has_host_image(const struct library *library) {
  extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));
  for (const struct image *image = library->images; image < library->images + library->image_count; image++) {
    const char *file = memmem(image->start, (size_t)(image->end - image->start), ELFMAG, SELFMAG);
    ElfW(Ehdr) head;
    if (!file || (size_t)(image->end - file) < sizeof head) continue;
    memcpy(&head, file, sizeof head);
    if (head.e_machine == __ehdr_start.e_machine) return true;
  }
  return false;
}

// Returns the arguments, of which the first few places are left free.
static char **own_arguments(size_t free_places) {
  FILE *in = fopen("/proc/self/cmdline", "re");
  char **all = NULL, *argument = NULL;
  for (size_t count = free_places, size = 0; in; argument = NULL, size = 0) {
    bool has_more = getdelim(&argument, &size, 0, in) > 0;
    all = realloc(all, (count + 1) * sizeof *all);
    if (all) all[count++] = has_more ? argument : NULL;
    if (!all || !has_more) break;
  }
  if (in) fclose(in);
  return all;
}

static rlim_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

// The observer would take the copies of Intel's runtime for the program's own accesses.
static bool has_intels_runtime(void) { return dlsym(RTLD_DEFAULT, "__tgt_push_code_location"); }

static const char *restart(const char *folder) {
  const rlim_t least_memory = 1ul << 30, most_stack = 4ul << 30;
  if (has_intels_runtime()) return "intel";
  if (__asan_init || __msan_init || __tsan_init) return "sanitizer";
  if (limit_of(RLIMIT_AS) < least_memory || limit_of(RLIMIT_DATA) < least_memory) return "no_memory";
  char observer[PATH_MAX], program[PATH_MAX] = "", stack[64];
  snprintf(observer, sizeof observer, "%s/observer", folder);
  snprintf(stack, sizeof stack, "--main-stacksize=%ju",
           (uintmax_t)(limit_of(RLIMIT_STACK) < most_stack ? limit_of(RLIMIT_STACK) : most_stack));
  // Valgrind's messages have no symbols and are not for omptel's users. The journal says what went wrong.
  char *options[] = {observer,          "--tool=omptel",    "--command-line-only=yes", "--quiet", "--log-fd=-1",
                     "--vgdb=no",       "--fair-sched=yes", "--max-threads=2048",      stack,
                     "--run-libc-freeres=no", "--run-cxx-freeres=no",
                     "--sim-hints=fallback-llsc", // or on arm64 the observer's work would undo each exclusive load
                     getenv("OMPTEL_OBSERVE_FOR_FIX") ? "--follow=yes" : "--follow=no"};
  enum { OPTIONS = sizeof options / sizeof *options };
  char **arguments = own_arguments(OPTIONS);
  if (!arguments || !arguments[OPTIONS] || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return "failed";
  memcpy(arguments, options, sizeof options);
  setenv("OMPTEL_OBSERVED_AS", arguments[OPTIONS], true);
  arguments[OPTIONS] = program;
  setenv("VALGRIND_LAUNCHER", observer, true);
  setenv("VALGRIND_LIB", folder, true);
  // Each of a device's blocks must be an allocation of its own, and a thread that spins holds up all others.
  setenv("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0", true);
  setenv("KMP_BLOCKTIME", "0", false);
  execv(observer, arguments);
  return "failed";
}

// Returns the observer's folder, if the process is to be started under it.
static const char *wanted_observer(void) {
  return omptel_request || getenv("OMPTEL_OBSERVED_AS") ? NULL : getenv("OMPTEL_OBSERVER");
}

// The program's own constructors come after those of the libraries. A library that is opened later comes too late.
static bool is_in_program(const void *address) {
  Dl_info module, program;
  return dladdr(address, &module) && dladdr((const void *)getauxval(AT_PHDR), &program) &&
         module.dli_fbase == program.dli_fbase;
}

void restart_observed(const struct library *library, const void *caller) {
  const char *folder = wanted_observer();
  if (!folder) return;
  has_registered = true;
  if (has_intels_runtime())
    why_not = "intel";
  else if (!has_host_image(library))
    why_not = "gpu";
  else if (!libraries_are_ready || is_in_program(caller))
    why_not = restart(folder);
}

// Up to LLVM 18, libomptarget starts the tool as it is loaded, and so may any library's constructor. A journal from
// before the restart would count as a second process. The images are not known yet, so this cannot spare a GPU's build.
void omptel_restart_before_start(void) {
  const char *folder = wanted_observer();
  if (!folder || libraries_are_ready || has_registered || !dlsym(RTLD_NEXT, "__tgt_register_lib")) return;
  why_not = restart(folder);
}

__attribute__((constructor)) static void restart_if_all_are_observed(void) {
  const char *folder = wanted_observer();
  if (folder && getenv("OMPTEL_OBSERVE_ALL")) why_not = restart(folder);
  libraries_are_ready = true;
}
