// The end of the tool's life in a process. An exit has three moments:
//
//   begin_exit       before the program's static destructors
//   before_teardown  after them, when the runtime is about to release its first device
//   finish           after every destructor
//
// The wait for the collector belongs at the second. Earlier, the summaries would
// lack the regions of the destructors. Later, a thread that offloads meanwhile
// would find the runtime gone, and abort the program.
#include "exit.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bus_error.h"
#include "device.h"
#include "exit_shim.h"
#include "go.h"
#include "journal.h"
#include "message.h"
#include "ompt.h"
#include "ompt_quirks.h"
#include "rank.h"
#include "settings.h"

extern int __cxa_atexit(void (*)(void *), void *, void *);
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak)); // glibc 2.18

bool go_running;

static bool exit_began, devices_flushed, hard_pause_hides_events, forked, record_mode_hides_metrics;
static uint64_t stored_site = UINT64_MAX; // the last site that Go has stored
static int export_outcome = OUTCOME_DONE;
static int exit_status;
static bool closed_early; // the journal was closed at before_teardown
// How many forked descendants have offloaded. They all share this count, which orders no other memory.
static uint64_t *offloading_forks;

static bool exports_live(void) { return go_exporting || go_exporting_metrics; }

static void store_sites(void) {
  uint64_t last = sites_last();
  if (!go_running || exports_live() || !recorder_is_open() || stored_site == last) return;
  go_running = go_request(REQUEST_STORE, settings.flush_timeout) == OUTCOME_DONE;
  stored_site = last;
}

static void close_and_export(void) {
  if (settings.observed) accesses_close();
  mpi_close();
  recorder_close(exit_status);
  bool asked = go_running && stored_site != sites_last() && !file_was_truncated();
  if (asked) export_outcome = go_request(REQUEST_FINISH, settings.flush_timeout);
  if (!forked) message_print_queue();
  if (asked && go_exporting)
    file_set_flag(FLAG_EXPORT_TRIED | (export_outcome == OUTCOME_EXPORTED ? FLAG_EXPORTED : 0));
}

// Storing the sites can be slow too, and here no thread can find its data destroyed meanwhile.
// The devices are flushed while the runtime is certainly whole, since not every runtime
// finalizes them. They go on tracing, for the regions of the destructors.
static void begin_exit(void *unused UNUSED) {
  exit_began = true;
  latecomers_await();
  device_tracing_flush_for_exit();
  devices_flushed = true;
  sites_keep_images(); // a thread that is inside a kernel of the host plugin cannot be held
  plugins_keep_loaded();
  store_sites();
  latecomers_release_for_destructors();
}

// The runtime has let go of the program's images by now, so no region may begin.
static void before_teardown(int device) {
  device_ompt_before_finalize(device, __atomic_load_n(&offload_seen, __ATOMIC_RELAXED));
  if (!exit_began || !recorder_is_open()) return; // else dlclose is taking the last offload library
  int saved_errno = errno;
  latecomers_hold();
  device_ompt_before_teardown();
  device_tracing_stop_all();
  store_sites();
  if (go_running && exports_live()) {
    process_record(INSTANT, STATE_RECORD(.state = STAGE_FINALIZED));
    latecomers_count_as_late();
    close_and_export();
    closed_early = true;
  }
  latecomers_release_soon();
  errno = saved_errno;
}

// Recording goes on, because AOMP sends callbacks after finalize. During the exit,
// the part of the runtime that has the devices may be gone by now.
void exit_on_finalize(void) {
  if (!devices_flushed) device_tracing_stop_all();
  bool hard_pause = hard_pause_hides_events && offload_seen && !exit_began && !called_by_loader_or_libc();
  process_record(INSTANT, STATE_RECORD(.state = STAGE_FINALIZED, .detail = hard_pause));
}

static void print_closing_line(void) {
  char trace_buffer[PATH_MAX], buffer[PATH_MAX];
  uint64_t forks = offloading_forks && !forked ? __atomic_load_n(offloading_forks, __ATOMIC_RELAXED) : 0;
  bool one_of_many = forks || launcher_rank() != NO_RANK;
  const char *trace = shell_word(one_of_many ? settings.output : file_path(), trace_buffer, sizeof trace_buffer);
  const char *metrics = export_outcome != OUTCOME_NO_ANSWER && go_sent_metrics ? "; metrics sent" : "";
  if (forks && go_exporting)
    message(LOG_INFO,
            "trace written, but that of %" PRIu64 " forked process%s was not exported; "
            "to send all: omptel export --run %s %s",
            forks, forks == 1 ? "" : "es", shell_word(go_run_id, buffer, sizeof buffer), trace);
  else if (export_outcome == OUTCOME_WARNED || !speaks_for_run())
    return;
  else if (!offload_seen && !pause_seen && !forks)
    message(LOG_INFO, "nothing was offloaded; to learn why: omptel doctor -- %s",
            shell_word(program_invocation_name, buffer, sizeof buffer));
  else if (go_exporting && !go_running)
    message(LOG_INFO, "a forked process cannot export; to send its trace: omptel export %s", trace);
  else if (export_outcome == OUTCOME_EXPORTED)
    message(LOG_INFO, "trace written and exported%s; %s; next: omptel report %s", metrics, go_overview, trace);
  else
    message(LOG_INFO, "trace written%s; next: omptel report %s", metrics, trace);
}

static void finish(void *unused UNUSED) {
  if (recorder_is_open())
    close_and_export();
  else if (!closed_early)
    return;
  if (file_was_truncated()) return; // the recorder has said so
  uint64_t late = file_late_events();
  if (late)
    message(LOG_WARN, "%" PRIu64 " offload event%s came too late in the exit for the trace and its summaries",
            late, late == 1 ? "" : "s");
  char buffer[PATH_MAX];
  if (export_outcome == OUTCOME_NO_ANSWER && go_exporting_metrics)
    message(LOG_WARN, "the last metrics may not have been sent within OMPTEL_FLUSH_TIMEOUT");
  if (export_outcome == OUTCOME_NO_ANSWER && go_exporting)
    message(LOG_WARN, "not all spans were sent within OMPTEL_FLUSH_TIMEOUT; to send them: omptel export %s",
            shell_word(file_path(), buffer, sizeof buffer));
  else
    print_closing_line();
}

// The runtime skips finalize after exit() in a parallel region, and may call it
// after this destructor. A handler registered now runs after every destructor.
__attribute__((destructor)) static void at_unload(void) {
  exit_began = true;
  if ((recorder_is_open() || closed_early) && __cxa_atexit(finish, NULL, NULL)) finish(NULL);
}

static void note_leaving(enum leaving how, int status) {
  uint64_t exited = FLAG_EXITED | (uint64_t)(status & 0xff) << STATUS_SHIFT;
  file_note_ending(how == LEAVING_BY_EXIT ? exited : how == LEAVING_BY_EXEC ? FLAG_REPLACED : 0);
}

static void note_status(int status, void *unused UNUSED) { note_leaving(LEAVING_BY_EXIT, status); }

// This is too early for the journal to say that the process has exited: a destructor may yet crash.
static void keep_status(int status, void *unused UNUSED) { exit_status = status & 0xff; }

// Exit handlers run in reverse order, so one that is registered this late runs
// before those of the runtime and of most static objects.
static void first_offload(void) {
  __cxa_atexit(begin_exit, NULL, NULL);
  on_exit(keep_status, NULL);
  bus_errors_arm();
  bool first_fork = forked && offloading_forks && __atomic_add_fetch(offloading_forks, 1, __ATOMIC_RELAXED) == 1;
  if (first_fork && go_exporting_metrics)
    message(LOG_WARN, "the metrics leave out forked processes, which cannot export; their traces are written");
  if (record_mode_hides_metrics && !forked && speaks_for_run())
    message(LOG_WARN,
            "no metrics are sent with OMPTEL_MODE=record or --record; OTEL_METRICS_EXPORTER=none silences this");
}

// That fails if the first offload is in a linked library's constructor: handlers
// from before main run after the runtime's teardown. The main thread's
// thread-local destructors run first in its exit, and never otherwise.
static void watch_main_thread(void) {
  bool is_main_thread = syscall(SYS_gettid) == getpid();
  if (__cxa_thread_atexit_impl && is_main_thread) __cxa_thread_atexit_impl(begin_exit, NULL, &exit_began);
}

static bool variable_has(const char *name, const char *word) {
  const char *value = getenv(name);
  return value && strcasestr(value, word);
}

// The rule of MetricsFromEnvironment in emitter/otlp, for record mode, which has no Go.
static bool metrics_are_asked_for(void) {
  const char *endpoint = getenv("OTEL_EXPORTER_OTLP_METRICS_ENDPOINT");
  if (variable_has("OTEL_SDK_DISABLED", "true") || variable_has("OTEL_METRICS_EXPORTER", "none")) return false;
  return variable_has("OTEL_METRICS_EXPORTER", "otlp") || (endpoint && endpoint[strspn(endpoint, " \t\r\n")]);
}

void exit_init(const char *runtime) {
  record_mode_hides_metrics = settings.mode == MODE_RECORD && metrics_are_asked_for();
  hard_pause_hides_events = goes_silent_after_hard_pause(runtime);
  on_first_offload = first_offload;
  on_device_teardown = before_teardown;
  watch_main_thread();
  on_exit(note_status, NULL);
  if (omptel_watch_exit) omptel_watch_exit(note_leaving);
  void *shared = mmap(NULL, sizeof *offloading_forks, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared != MAP_FAILED) offloading_forks = shared;
}

void exit_after_fork(void) {
  forked = true;
  go_running = go_sent_metrics = closed_early = false; // Go's threads stayed in the parent
  export_outcome = OUTCOME_DONE;
}
