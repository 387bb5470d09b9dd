// The life of a recording: threads and their slots, stopping, closing, forks.
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bus_error.h"
#include "guard.h"
#include "journal_writer.h"
#include "message.h"
#include "settings.h"

// Room kept in the process's slot for the records that say how it ended.
enum { ENDING_RESERVE = 8 * RECORD_MAX };

READ_MOSTLY int recorder_state;
READ_MOSTLY bool paused;
THREAD_LOCAL struct thread *this_thread;
void (*on_thread_end)(struct thread *);
// Guards the process's stream, the lists of threads, and the tables in journal_sites.c.
pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread process;
static struct thread *threads, *free_threads;
static uint32_t last_number;
static pthread_key_t exit_key;
static bool have_exit_key, stopped_unrecorded;
static void (*write_first_records)(void);

// Pairs with the stores to recorder_state below.
static int state(void) { return __atomic_load_n(&recorder_state, __ATOMIC_ACQUIRE); }

bool recorder_is_open(void) { return state() == RECORDER_ON || state() == RECORDER_STOPPED; }

void thread_begin_chunk(struct thread *t, uint64_t now) {
  struct block_header *chunk = &t->slot->chunk;
  chunk->thread = t->number;
  chunk->sequence = t->sequence;
  chunk->tid = t->tid;
  chunk->base = t->last = now;
  t->sum = checksum(chunk, offsetof(struct block_header, commit));
  patterns_reset(&t->patterns);
  // After days of offloading, a thread's ids start again, before they reach the bits that have a meaning.
  if (t->last_id & RANGE_ID >> 1) t->last_id &= -RANGE_ID;
}

// Copies a slot's chunk to the end of the file and empties the slot. A kill in
// between leaves the chunk in both places, and readers take it once.
static int seal(struct thread *t) {
  struct block_header *chunk = &t->slot->chunk;
  t->length = (uint32_t)chunk->commit; // they differ after a record that was left half made
  t->capacity = t->length ? t->capacity : SLOT_CAPACITY;
  if (!t->length) return 0;
  chunk->header_sum = checksum(chunk, offsetof(struct block_header, header_sum));
  int error = file_take_chunk(chunk, sizeof *chunk + ((t->length + 7) & ~7u));
  if (error) return error;
  t->length = 0;
  t->capacity = SLOT_CAPACITY;
  t->sequence++;
  return 0;
}

static void record_stage(uint64_t stage, uint64_t detail) {
  process_record_locked(INSTANT, STATE_RECORD(.state = stage, .detail = detail), NULL, 0);
}

static const char *describe(int error) {
  if (error == ERROR_PAGE_GONE) return "it has been truncated, or its disk is full";
  if (error != ERANGE) return strerror(error);
  if (settings.when_full == WHEN_FULL_STOP) return "it would exceed OMPTEL_MAX_SIZE";
  return "OMPTEL_MAX_SIZE is too small to go on by dropping events; allow 1 MiB, and 32 KiB more for each thread";
}

// All threads stop together, so that the journal has no gaps up to that moment. It reports whether they were recording.
static bool stop(int error) {
  int expected = RECORDER_ON;
  // Pairs with the load in state().
  bool was_on = __atomic_compare_exchange_n(&recorder_state, &expected, RECORDER_STOPPED, false, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED);
  if (!was_on) return false;
  message(LOG_WARN, "recording stopped: cannot extend %s: %s; later events are only counted",
          file_path(), describe(error));
  return true;
}

static void stop_locked(int error) {
  if (stop(error)) record_stage(STAGE_STOPPED, (uint64_t)error);
}

// The thread may hold any of the recorder's locks, so the stop is recorded only at the close.
static void stop_at_bus_error(void) {
  if (stop(ERROR_PAGE_GONE)) stopped_unrecorded = true;
}

bool thread_make_room(struct thread *t, size_t size) {
  // process_record_locked has made the room, or is using ENDING_RESERVE.
  if (t == &process) return t->length + RECORD_MAX <= SLOT_CAPACITY;
  t->may_block_bus_errors = true; // the next record finds out whether the program has changed its mask
  int error = size <= SLOT_CAPACITY ? seal(t) : EMSGSIZE;
  if (!error) return true;
  struct guard g;
  guard_enter(&g, &process_lock);
  stop_locked(error);
  guard_leave(&g);
  file_count_lost(false);
  return false;
}

void process_record_locked(int endpoint, struct record r, const void *text, size_t length) {
  if (!recorder_is_open()) return;
  if (r.type != RECORD_STATE && process.length + length + RECORD_MAX + ENDING_RESERVE > SLOT_CAPACITY) {
    int error = seal(&process);
    if (error) {
      stop_locked(error);
      file_count_lost(false);
      return;
    }
  }
  record_text(&process, endpoint, r, text, length);
  file_write_back(process.slot, process.slot_offset);
}

void process_record(int endpoint, struct record r) {
  struct guard g;
  guard_enter(&g, &process_lock);
  process_record_locked(endpoint, r, NULL, 0);
  guard_leave(&g);
}

// An ended thread's slot goes to the next new thread, and is not sealed before. In a ring even a short
// chunk takes a whole cell, so sealing those of all threads at the exit would push out the newest events.
static void thread_detach(void *ended) {
  struct thread *t = ended;
  this_thread = NULL;
  thread_set_offloading(t, false);
  if (state() != RECORDER_ON) return;
  if (on_thread_end) on_thread_end(t);
  file_write_back(t->slot, t->slot_offset);
  struct guard g;
  guard_enter(&g, &process_lock);
  t->next_free = free_threads;
  free_threads = t;
  guard_leave(&g);
}

static struct thread *thread_allocate(void) {
  struct thread *t = free_threads;
  if (t) {
    free_threads = t->next_free;
    int error = seal(t);
    if (error) stop_locked(error);
    return error ? NULL : t;
  }
  int error = ENOMEM;
  t = calloc(1, sizeof *t);
  if (t) t->slot = file_new_slot(&t->slot_offset, &error);
  if (!t || !t->slot) {
    free(t);
    stop_locked(error);
    return NULL;
  }
  t->last = 1;
  t->capacity = SLOT_CAPACITY;
  t->next = threads;
  threads = t;
  return t;
}

static bool open_locked(void) {
  if (!have_exit_key) have_exit_key = !pthread_key_create(&exit_key, thread_detach);
  clock_set_origin();
  if (!file_create()) return false;
  int error;
  memset(&process, 0, offsetof(struct thread, patterns));
  process.last = 1;
  process.capacity = SLOT_CAPACITY;
  process.tid = (uint32_t)getpid();
  process.slot = file_new_slot(&process.slot_offset, &error);
  if (process.slot) return true;
  message(LOG_ERROR, "not tracing: cannot extend %s: %s", file_path(), describe(error));
  file_abandon();
  return false;
}

static bool recorder_open(void) {
  struct guard g;
  guard_enter(&g, &open_lock);
  if (state() == RECORDER_UNOPENED) {
    bool opened = open_locked();
    // Other threads wait at this lock until a forked child's journal knows its devices.
    pthread_mutex_lock(&process_lock);
    // Pairs with state(): a thread that sees the recorder on sees its file.
    __atomic_store_n(&recorder_state, opened ? RECORDER_ON : RECORDER_FAILED, __ATOMIC_RELEASE);
    write_first_records();
    pthread_mutex_unlock(&process_lock);
  }
  guard_leave(&g);
  return recorder_is_open();
}

// Gives a new thread its identity, and clears what an earlier owner of the slot left.
static void thread_begin(struct thread *t) {
  t->number = ++last_number;
  // Ids are unique without shared memory: the thread's number is in their high bits.
  t->last_id = (uint64_t)(t->number % 0x3fffff + 1) << 40;
  t->tid = (uint32_t)syscall(SYS_gettid);
  t->sequence = t->in_kernel = t->open_polls = 0;
  t->launch.id = t->range_reference = 0;
  t->may_block_bus_errors = true;
  t->in_outer_region = t->skipping = t->offloaded_in_phase = t->deferred_in_phase = false;
}

struct thread *recorder_add_writer(void) {
  struct guard g;
  guard_enter(&g, &process_lock);
  struct thread *t = state() == RECORDER_ON ? thread_allocate() : NULL;
  if (t) thread_begin(t);
  guard_leave(&g);
  return t;
}

struct thread *thread_attach(bool offload) {
  if (offload && state() == RECORDER_UNOPENED) recorder_open();
  if (state() == RECORDER_ON && !this_thread) {
    struct guard g;
    guard_enter(&g, &process_lock);
    this_thread = thread_allocate();
    if (this_thread) thread_begin(this_thread);
    if (this_thread && have_exit_key) pthread_setspecific(exit_key, this_thread);
    guard_leave(&g);
  }
  int now = state();
  // After the close, the ends of the runtime's own tasks are no loss.
  if (now == RECORDER_STOPPED || (now == RECORDER_CLOSED && offload)) {
    if (this_thread) this_thread->last = thread_recheck_signals(this_thread); // it makes no more records
    bool blocked = this_thread ? thread_unblock(this_thread) : bus_errors_unblock();
    file_count_lost(now == RECORDER_CLOSED);
    if (blocked) bus_errors_block();
  }
  return now == RECORDER_ON ? this_thread : NULL;
}

bool recorder_start(void (*on_open)(void)) {
  write_first_records = on_open;
  on_bus_error = stop_at_bus_error;
  return recorder_open();
}

bool recorder_any_other_thread(bool (*test)(struct thread *)) {
  struct guard g;
  guard_enter(&g, &process_lock);
  bool found = false;
  for (struct thread *t = threads; t && !found; t = t->next) found = t != this_thread && test(t);
  guard_leave(&g);
  return found;
}

void recorder_flush(void) {
  struct guard g;
  guard_enter(&g, &process_lock);
  for (struct thread *t = threads; t; t = t->next) file_write_back(t->slot, t->slot_offset);
  guard_leave(&g);
}

void recorder_close(int exit_status) {
  if (file_was_truncated()) stop(ERROR_PAGE_GONE);
  recorder_flush();
  struct guard g;
  guard_enter(&g, &process_lock);
  // A signal handler may have called exit in the middle of this thread's record.
  // The live reader, which loads busy, must not wait for that record.
  if (this_thread) __atomic_store_n(&this_thread->slot->busy, 0, __ATOMIC_RELEASE);
  if (stopped_unrecorded) record_stage(STAGE_STOPPED, ERROR_PAGE_GONE);
  record_stage(STAGE_CLOSED, (uint64_t)exit_status);
  __atomic_store_n(&recorder_state, RECORDER_CLOSED, __ATOMIC_RELEASE); // pairs with the load in state()
  guard_leave(&g);
}

// Another thread of the parent may have been changing any of this, so the
// child drops it all unread.
void recorder_after_fork(void) {
  process_lock = open_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  this_thread = threads = free_threads = NULL;
  stopped_unrecorded = false;
  if (have_exit_key) pthread_setspecific(exit_key, NULL);
  if (recorder_state != RECORDER_FAILED) recorder_state = RECORDER_UNOPENED;
  file_after_fork();
}
