// The entry point, and the beginning of the tool's life in a process.
// This file and exit.c connect the layers that base.h lists.
#include <errno.h>
#include <stdlib.h>

#include "device.h"
#include "exit.h"
#include "go.h"
#include "journal.h"
#include "message.h"
#include "names_shim.h"
#include "ompt.h"
#include "own_thread.h"
#include "range.h"
#include "rank.h"
#include "settings.h"

extern void __tsan_init(void) __attribute__((weak));

static void after_fork(void) {
  int saved_errno = errno;
  exit_after_fork();
  offload_seen = false;
  recorder_after_fork();
  sites_after_fork();
  ranges_after_fork();
  check_after_fork();
  accesses_after_fork();
  latecomers_after_fork();
  device_tracing_after_fork();
  device_cupti_after_fork();
  device_hsa_after_fork();
  errno = saved_errno;
}

// With a dlopened offload library the loader's lock is held here, so neither
// this nor the goroutine that it waits for may need the loader.
static int initialize(lookup_fn lookup, int initial_device UNUSED, tool_data *data UNUSED) {
  int saved_errno = errno;
  early_start_ends();
  runtime_lookup = lookup;
  context_init(lookup);
  ranges_init(lookup);
  ranges_catch_up();
  bool by_go = go_running && go_request(REQUEST_REGISTER, 10 * SECOND) == OUTCOME_DONE;
  if (!by_go) callbacks_register(lookup);
  if (go_running && !by_go) {
    go_running = false;
    go_restore_limits();
    message(LOG_WARN, "only recording, with no live export: the Go runtime did not start in time");
  }
  callbacks_record_answers(by_go ? REGISTRAR_GO : REGISTRAR_C);
  message(LOG_DEBUG, "recording to %s; %s registered the callbacks", file_path(), by_go ? "Go" : "C");
  errno = saved_errno;
  return 1;
}

static void finalize(tool_data *data UNUSED) {
  ranges_init(NULL);
  exit_on_finalize();
}

static void start_go(void) {
  if (settings.mode == MODE_RECORD) return;
  const char *obstacle = go_why_not();
  if (!obstacle && !(go_monitor_start() && go_start()))
    obstacle = "no thread with its own descriptors could be started";
  go_running = !obstacle;
  if (obstacle && speaks_for_run())
    message(LOG_WARN, "only recording, with no live export: %s; OMPTEL_MODE=record silences this",
            obstacle);
}

// What a new journal must know of the time before it was opened.
static void record_earlier_state(void) {
  devices_record_locked();
  control_record_pause_locked();
  ranges_record_counts_locked();
}

static bool start(unsigned version, const char *runtime) {
  if (omptel_restart_before_start) omptel_restart_before_start();
  message_init();
  settings_load();
  if (__tsan_init) {
    message(LOG_WARN, "not tracing: ThreadSanitizer needs its own OpenMP tool, Archer, in this place");
    return false;
  }
  if (!early_start_begins()) {
    message(LOG_WARN, "not tracing: this program needs libomptel-early.so beside libomptel.so");
    return false;
  }
  paused = pause_seen = settings.start_paused;
  clock_init();
  if (settings.hash) hash_init();
  facts_init(runtime, version);
  callbacks_choose(runtime);
  if (!recorder_start(record_earlier_state)) return false;
  if (settings.check || settings.observed) process_record(INSTANT, CONTENT_RECORD(.check = CHECK_BEGUN));
  if (settings.check) check_init();
  if (settings.observed) accesses_init();
  items_init();
  mpi_init();
  exit_init(runtime);
  own_threads_init();
  pthread_atfork(NULL, NULL, after_fork);
  start_go();
  return true;
}

__attribute__((visibility("default"))) start_result *ompt_start_tool(unsigned version,
                                                                     const char *runtime) {
  static start_result result = {initialize, finalize, {0}};
  static bool called; // a flag that orders no other memory
  // One journal cannot serve two runtimes in a process: their ids and devices would mix.
  if (__atomic_exchange_n(&called, true, __ATOMIC_RELAXED)) return NULL;
  int saved_errno = errno;
  bool started = start(version, runtime);
  if (!started) early_start_ends();
  errno = saved_errno;
  return started ? &result : NULL;
}
