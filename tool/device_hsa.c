// The device source for AMD GPUs under upstream LLVM, which has no OMPT device tracing: the HSA runtime's profiling.
//
// From ROCm 5.3, hsa_init looks through the loaded libraries for HSA_AMD_TOOL_PRIORITY, and calls
// the OnLoad of each that has it. LLVM starts its OpenMP tool before HSA, so this library is one of those.
// This file decides whether it is safe to go on, and device_hsa_work.c does the timing.
#include "device_hsa.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "guard.h"
#include "journal.h"
#include "message.h"
#include "rank.h"
#include "settings.h"

#define EXPORTED __attribute__((visibility("default")))

// Tools are loaded in this order. The last one sees what the others have replaced.
EXPORTED const uint32_t HSA_AMD_TOOL_PRIORITY = 1 << 30;

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

// What has come of the attempt so far. Under process_lock.
static struct {
  int outcome; // an HSA_ value of journal_records.h
  char detail[PATH_MAX];
} attempt = {.outcome = HSA_NOT_LOADED};
static int recorded; // the outcome that the journal has, or 0

static const char *module_of(const void *code) {
  Dl_info info;
  return code && dladdr(code, &info) && info.dli_fname ? info.dli_fname : "";
}

static bool is_known(rocr_version version, uint32_t newest, size_t size) {
  return version.major >= 1 && version.major <= newest && version.size >= size;
}

// Another tool may put signals of its own in the place of the plugin's, and they would then get the times.
static const char *other_tool(const rocr_root_table *table) {
#define CORE_ENTRY(name) table->core->name,
#define AMD_ENTRY(name) table->amd->name,
  const void *const entries[] = {ROCR_CORE_CALLS(CORE_ENTRY) ROCR_AMD_CALLS(AMD_ENTRY)};
  for (size_t i = 0; i < COUNT(entries); i++)
    if (!strstr(module_of(entries[i]), "libhsa-runtime64")) return module_of(entries[i]);
  return NULL;
}

// Returns whether the attempt goes on.
static bool conclude(int outcome, const char *detail) {
  struct guard g;
  guard_enter(&g, &process_lock);
  attempt.outcome = outcome;
  snprintf(attempt.detail, sizeof attempt.detail, "%s", detail);
  guard_leave(&g);
  return outcome == HSA_USED;
}

static bool examine(const rocr_root_table *table) {
  if (!is_known(table->version, ROCR_NEWEST_ROOT, sizeof *table) ||
      !is_known(table->core->version, ROCR_NEWEST_CORE, sizeof *table->core) ||
      !is_known(table->amd->version, ROCR_NEWEST_AMD, sizeof *table->amd))
    return conclude(HSA_UNKNOWN, "the version of its table of functions");
  const char *tool = other_tool(table);
  if (tool) return conclude(HSA_TAKEN, tool);
  // The runtime turns a GPU's times into Linux's nanoseconds, whatever its own clock counts.
  uint64_t frequency = 0;
  table->core->system_get_info(ROCR_TIMESTAMP_FREQUENCY, &frequency);
  return frequency == SECOND ? conclude(HSA_USED, "") : conclude(HSA_UNKNOWN, "the rate of its clock");
}

// The settings are all 0 in a process in which the OpenMP runtime has not started the tool.
EXPORTED bool OnLoad(rocr_root_table *table, uint64_t version UNUSED, uint64_t failures UNUSED,
                     const char *const *failed UNUSED) {
  if (!settings.device_tracing || !examine(table)) return false;
  hsa_work_attach(table);
  return true;
}

EXPORTED void OnUnload(void) {
  hsa_work_detach();
  conclude(HSA_NOT_LOADED, "");
}

static void collect(void *unused UNUSED) { hsa_work_collect(); }
static void flush(void *unused UNUSED, bool final UNUSED) { hsa_work_collect(); }

static const struct device_source hsa_source = {
    .driver = DRIVER_HSA, .poll_interval = 500 * MILLISECOND, .first_reading = collect, .poll = collect,
    .flush = flush};

// The plugin makes a device's first queue just before it announces the device. HIP, on which
// other runtimes build, uses its signals in ways that are not followed.
static void start(void) {
  const void *owner = hsa_work_queue_owner();
  if (!strstr(module_of(owner), "libomptarget")) {
    conclude(HSA_OTHER_RUNTIME, "");
    return;
  }
  int status = hsa_work_start(owner);
  char number[16];
  snprintf(number, sizeof number, "%#x", status);
  if (status != ROCR_SUCCESS) conclude(HSA_FAILED, number);
}

static void record_attempt_locked(void) {
  recorded = attempt.outcome;
  process_record_locked(INSTANT, HSA_ATTEMPT_RECORD(.outcome = attempt.outcome), attempt.detail,
                        strlen(attempt.detail));
}

void device_hsa_record_locked(void) {
  if (recorded) record_attempt_locked();
}

// HSA calls OnLoad and OnUnload only while the plugin has no device, so start_lock is enough for reading the outcome.
void device_hsa_start(int device) {
  struct guard g;
  guard_enter(&g, &start_lock);
  if (!settings.device_tracing) conclude(HSA_OFF, settings.device_tracing_off_by);
  if (attempt.outcome == HSA_USED) start();
  pthread_mutex_lock(&process_lock);
  bool is_news = recorded != attempt.outcome;
  if (is_news) record_attempt_locked();
  pthread_mutex_unlock(&process_lock);
  if (attempt.outcome == HSA_USED)
    device_tracing_start(device, &hsa_source, &attempt);
  else if (is_news && attempt.outcome != HSA_OFF && attempt.outcome != HSA_NOT_LOADED)
    message(speaks_for_run() ? LOG_WARN : LOG_DEBUG,
            "the HSA runtime cannot be profiled, so kernels and copies get only launch times; the report says why");
  guard_leave(&g);
}

void device_hsa_after_fork(void) {
  start_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  hsa_work_after_fork();
  if (attempt.outcome == HSA_USED) attempt.outcome = HSA_FORKED;
}
