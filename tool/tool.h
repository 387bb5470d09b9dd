// What the C files of the library share, apart from the event path (recorder.h).
#ifndef OMPTEL_TOOL_H
#define OMPTEL_TOOL_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ompt.h"

#pragma GCC visibility push(hidden)

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
// The initial-exec model keeps the loader, and its allocations, off the event path.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// settings.c: the OMPTEL_ variables.
enum { LOG_OFF, LOG_ERROR, LOG_WARN, LOG_INFO, LOG_DEBUG };
enum { MODE_FULL, MODE_RECORD };
extern struct settings {
  const char *output;
  uint64_t log, mode, max_size, max_spans, flush_timeout;
  uint64_t stacks, host, hash, device_tracing, start_paused, emi, cycle_counter, args;
} settings;
void settings_load(void);

// guard.c: sections of system calls that the program must not notice.
struct guard {
  pthread_mutex_t *lock;
  sigset_t mask, pending;
  int saved_errno, cancel_state;
};
void guard_enter(struct guard *g, pthread_mutex_t *lock);
void guard_leave(struct guard *g);

// say.c: messages on the program's stderr.
void say_init(void);
void say(uint64_t level, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say_later(uint64_t level, const char *text);
void say_pending(void);
const char *shell_word(const char *text, char *out, size_t size);

// facts.c: what a journal says about its process.
void facts_init(const char *runtime, unsigned version);
char *facts_render(size_t *length);
const char *program_name(void);
int launcher_rank(void);

// file.c: the journal file.
bool file_create(void);
const char *file_path(void);
struct block_header;
struct slot;
int file_append(const struct block_header *block, size_t size);
struct slot *file_new_slot(uint64_t *offset, int *error);
void file_write_back(const struct slot *slot, uint64_t offset);
void file_count_lost(bool late);
void file_set_flag(uint64_t flag);
void file_forget(void);

// recorder.c: the life of a recording.
bool recorder_open(void);
bool recorder_is_open(void);
void recorder_flush(void);
void recorder_close(void);
void recorder_after_fork(void);

// sites.c: addresses to site numbers.
uint64_t sites_last(void);
void sites_check_modules(void);
void sites_after_fork(void);

// register.c: the table from which Go or C registers callbacks.
struct callback {
  int event;
  int instead_of; // register only if this event was refused
  entry_point function;
  bool wanted;
  int answer;
};
extern struct callback callbacks[];
extern const int callback_count;
extern get_task_info_fn get_task_info;
extern bool offload_seen;
void callbacks_choose(const char *runtime);
void callbacks_register(lookup_fn lookup);
void callbacks_announce(int registered_by);

// hash.c
void hash_init(void);

// device.c
bool is_device(int number);
bool is_host_plugin(int number);
void devices_announce(void);

// tracing.c: the devices' own records.
enum { MAX_DEVICES = 256 };
void tracing_start(int device, void *handle, lookup_fn lookup);
void tracing_stop(int device);
void tracing_stop_all(void);
void tracing_after_fork(void);

// golang.c: the Go runtime.
const char *go_obstacle(void);
bool go_start(void);
void go_restore_limits(void);
int go_thread_count(void);
bool start_thread(void *(*function)(void *), void *argument);

// handover.c: requests from the program's threads to Go.
enum { REQUEST_NONE, REQUEST_REGISTER, REQUEST_STORE, REQUEST_FINISH };
enum { OUTCOME_NO_ANSWER, OUTCOME_DONE, OUTCOME_EXPORTED, OUTCOME_SAID };
extern lookup_fn runtime_lookup;
extern bool exporting; // set by Go before its first answer
void handover_init(void);
bool handover_expected(void);
int handover_request(int request, uint64_t timeout);
int handover_next(void);
void handover_answer(int outcome);

// start.c
void first_offload(void);

// keeper.c
bool keeper_start(void);

// clock.c
uint64_t monotonic_now(void);
uint64_t journal_now(void);
struct timespec deadline_in(uint64_t nanoseconds);
void clock_init(void);
void clock_restart(void);
extern uint64_t clock_start_wall;

#pragma GCC visibility pop

#endif
