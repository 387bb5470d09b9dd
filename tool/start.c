// The entry point, and the beginning and end of the tool's life in a process.
// This file connects the layers that base.h lists.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "device.h"
#include "go.h"
#include "journal.h"
#include "message.h"
#include "ompt.h"
#include "ompt_quirks.h"
#include "rank.h"
#include "settings.h"

extern void __tsan_init(void) __attribute__((weak));
extern int __cxa_atexit(void (*)(void *), void *, void *);

static bool go_running, exit_began, hard_pause_hides_events;
// The last site that Go has stored.
static uint64_t stored_site = UINT64_MAX;

// In a parallel job, only rank 0 prints the messages that every rank would.
static bool speaks_for_run(void) { return launcher_rank() <= 0; }

static void after_fork(void) {
  int saved_errno = errno;
  go_running = false; // its threads stayed in the parent
  offload_seen = false;
  recorder_after_fork();
  sites_after_fork();
  device_tracing_after_fork();
  errno = saved_errno;
}

// With a dlopened offload library the loader's lock is held here, so neither
// this nor the goroutine that it waits for may need the loader.
static int initialize(lookup_fn lookup, int initial_device UNUSED, tool_data *data UNUSED) {
  int saved_errno = errno;
  runtime_lookup = lookup;
  context_init(lookup);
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

// Recording goes on, because AOMP sends callbacks after finalize.
static void finalize(tool_data *data UNUSED) {
  device_tracing_stop_all();
  // A finalize before the exit comes from a hard pause.
  bool early = hard_pause_hides_events && offload_seen && !exit_began;
  process_record(INSTANT, STATE_RECORD(.state = STAGE_FINALIZED, .detail = early));
}

// Does the slow part of the exit before the program's static destructors. A wait
// after them would let a thread that still runs find its data destroyed.
static void begin_exit(void *unused UNUSED) {
  exit_began = true;
  device_tracing_stop_all(); // while the runtime is still whole
  uint64_t last = sites_last();
  if (go_running && !go_exporting && recorder_is_open()) {
    go_running = go_request(REQUEST_STORE, settings.flush_timeout) == OUTCOME_DONE;
    stored_site = last;
  }
}

// Exit handlers run in reverse order, so one that is registered this late runs
// before those of the runtime and of the program's static objects.
static void register_begin_exit(void) { __cxa_atexit(begin_exit, NULL, NULL); }

static void print_closing_line(int outcome) {
  char buffer[PATH_MAX];
  bool whole_run = launcher_rank() != NO_RANK;
  const char *trace = shell_word(whole_run ? settings.output : file_path(), buffer, sizeof buffer);
  if (outcome == OUTCOME_WARNED || !speaks_for_run()) return;
  if (!offload_seen && !pause_seen)
    message(LOG_INFO, "nothing was offloaded; to learn why: omptel doctor -- %s",
            shell_word(program_invocation_name, buffer, sizeof buffer));
  else if (go_exporting && !go_running)
    message(LOG_INFO, "a forked process cannot export; to send its trace: omptel export %s", trace);
  else
    message(LOG_INFO, "trace written%s; next: omptel report %s",
            outcome == OUTCOME_EXPORTED ? " and exported" : "", trace);
}

static void finish(void *unused UNUSED) {
  if (!recorder_is_open()) return;
  recorder_close();
  int outcome = OUTCOME_DONE;
  if (go_running && stored_site != sites_last()) {
    outcome = go_request(REQUEST_FINISH, settings.flush_timeout);
    message_print_queue();
  }
  if (go_running && go_exporting) file_set_flag(FLAG_EXPORT_TRIED);
  char buffer[PATH_MAX];
  if (outcome == OUTCOME_NO_ANSWER && go_exporting)
    message(LOG_WARN, "not all spans were sent within OMPTEL_FLUSH_TIMEOUT; to send them: omptel export %s",
            shell_word(file_path(), buffer, sizeof buffer));
  else
    print_closing_line(outcome);
}

// The runtime skips finalize after exit() in a parallel region, and may call it
// after this destructor. A handler registered now runs after every destructor.
__attribute__((destructor)) static void at_unload(void) {
  if (recorder_is_open() && __cxa_atexit(finish, NULL, NULL)) finish(NULL);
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
}

static bool start(unsigned version, const char *runtime) {
  message_init();
  settings_load();
  if (__tsan_init) {
    message(LOG_WARN, "not tracing: ThreadSanitizer needs its own OpenMP tool, Archer, in this place");
    return false;
  }
  paused = pause_seen = settings.start_paused;
  hard_pause_hides_events = goes_silent_after_hard_pause(runtime);
  on_first_offload = register_begin_exit;
  clock_init();
  if (settings.hash) hash_init();
  facts_init(runtime, version);
  callbacks_choose(runtime);
  if (!recorder_start(record_earlier_state)) return false;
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
  errno = saved_errno;
  return started ? &result : NULL;
}
