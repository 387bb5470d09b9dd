// The entry point, and the beginning and end of the tool's life in a process.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "callbacks.h"

extern void __tsan_init(void) __attribute__((weak));
extern int __cxa_atexit(void (*)(void *), void *, void *);

static bool go_running, exit_began, is_llvm;
// The last site that Go has stored.
static uint64_t stored_site = UINT64_MAX;

// Of the ranks of a job, only the first says what all of them would.
static bool speaks_for_run(void) { return launcher_rank() <= 0; }

static void after_fork(void) {
  int saved_errno = errno;
  go_running = false; // its threads stayed in the parent
  offload_seen = false;
  recorder_after_fork();
  tracing_after_fork();
  errno = saved_errno;
}

// With a dlopened offload library the loader's lock is held here, so neither
// this nor the goroutine that it waits for may need the loader.
static int initialize(lookup_fn lookup, int initial_device UNUSED, tool_data *data UNUSED) {
  int saved_errno = errno;
  runtime_lookup = lookup;
  get_task_info = (get_task_info_fn)lookup("ompt_get_task_info");
  bool by_go = go_running && handover_request(REQUEST_REGISTER, 10 * SECOND) == OUTCOME_DONE;
  if (!by_go) callbacks_register(lookup);
  if (go_running && !by_go) {
    go_running = false;
    go_restore_limits();
    say(LOG_WARN, "only recording, with no live export: the Go runtime did not start in time");
  }
  callbacks_announce(by_go ? REGISTERED_BY_GO : REGISTERED_BY_C);
  say(LOG_DEBUG, "recording to %s; %s registered the callbacks", file_path(), by_go ? "Go" : "C");
  errno = saved_errno;
  return 1;
}

// Recording goes on, because AOMP sends callbacks after finalize.
static void finalize(tool_data *data UNUSED) {
  tracing_stop_all();
  // After a hard pause LLVM offloads again, and tells the tool nothing.
  bool early = is_llvm && offload_seen && !exit_began;
  process_record(RECORD_STATE, 0, FIELDS(STATE_FINALIZED, early), NULL);
}

// Runs before the program's static destructors, so that little is left to wait
// for after them, when a thread that still runs would find its data gone.
static void begin_exit(void *unused UNUSED) {
  exit_began = true;
  tracing_stop_all(); // while the runtime is still whole
  uint64_t last = sites_last();
  if (go_running && !exporting && recorder_is_open()) {
    go_running = handover_request(REQUEST_STORE, settings.flush_timeout) == OUTCOME_DONE;
    stored_site = last;
  }
}

void first_offload(void) {
  int saved_errno = errno;
  if (!__atomic_exchange_n(&offload_seen, true, __ATOMIC_RELAXED)) __cxa_atexit(begin_exit, NULL, NULL);
  errno = saved_errno;
}

static void say_closing_line(int outcome) {
  char buffer[PATH_MAX];
  bool whole_run = launcher_rank() >= 0;
  const char *trace = shell_word(whole_run ? settings.output : file_path(), buffer, sizeof buffer);
  if (outcome == OUTCOME_SAID || !speaks_for_run()) return;
  if (!offload_seen && !pause_seen)
    say(LOG_INFO, "nothing was offloaded; to learn why: omptel doctor -- %s",
        shell_word(program_invocation_name, buffer, sizeof buffer));
  else if (exporting && !go_running)
    say(LOG_INFO, "a forked process cannot export; to send its trace: omptel export %s", trace);
  else
    say(LOG_INFO, "trace written%s; next: omptel report %s",
        outcome == OUTCOME_EXPORTED ? " and exported" : "", trace);
}

static void finish(void *unused UNUSED) {
  if (!recorder_is_open()) return;
  recorder_close();
  int outcome = OUTCOME_DONE;
  if (go_running && stored_site != sites_last()) {
    outcome = handover_request(REQUEST_FINISH, settings.flush_timeout);
    say_pending();
  }
  if (go_running && exporting) file_set_flag(FLAG_EXPORT_TRIED);
  char buffer[PATH_MAX];
  if (outcome == OUTCOME_NO_ANSWER && exporting)
    say(LOG_WARN, "not all spans were sent within OMPTEL_FLUSH_TIMEOUT; to send them: omptel export %s",
        shell_word(file_path(), buffer, sizeof buffer));
  else
    say_closing_line(outcome);
}

// The runtime skips finalize after exit() in a parallel region, and may call it
// after this destructor. A handler registered now runs after every destructor.
__attribute__((destructor)) static void at_unload(void) {
  if (recorder_is_open() && __cxa_atexit(finish, NULL, NULL)) finish(NULL);
}

static void start_go(void) {
  if (settings.mode == MODE_RECORD) return;
  const char *obstacle = go_obstacle();
  if (!obstacle && !(keeper_start() && go_start()))
    obstacle = "no thread with its own descriptors could be started";
  go_running = !obstacle;
  if (obstacle && speaks_for_run())
    say(LOG_WARN, "only recording, with no live export: %s; OMPTEL_MODE=record silences this",
        obstacle);
}

static bool start(unsigned version, const char *runtime) {
  say_init();
  settings_load();
  if (__tsan_init) {
    say(LOG_WARN, "not tracing: ThreadSanitizer needs its own OpenMP tool, Archer, in this place");
    return false;
  }
  paused = pause_seen = settings.start_paused;
  is_llvm = runtime && strstr(runtime, "LLVM OMP version");
  clock_init();
  if (settings.hash) hash_init();
  facts_init(runtime, version);
  callbacks_choose(runtime);
  if (!recorder_open()) return false;
  pthread_atfork(NULL, NULL, after_fork);
  start_go();
  return true;
}

__attribute__((visibility("default"))) start_result *ompt_start_tool(unsigned version,
                                                                     const char *runtime) {
  static start_result result = {initialize, finalize, {0}};
  static bool called;
  // One journal cannot serve two runtimes in a process: their ids and devices would mix.
  if (__atomic_exchange_n(&called, true, __ATOMIC_RELAXED)) return NULL;
  int saved_errno = errno;
  bool started = start(version, runtime);
  errno = saved_errno;
  return started ? &result : NULL;
}
