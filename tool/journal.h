// The journal of this process: its clock, its file, and the life of a recording.
// journal_writer.h adds what the event path needs.
#ifndef OMPTEL_JOURNAL_H
#define OMPTEL_JOURNAL_H

#include <pthread.h>
#include <time.h>

#include "base.h"
#include "journal_format.h"
#include "journal_records.h"
#include "ompt_spec.h"

#pragma GCC visibility push(hidden)

// journal_clock.c
void clock_init(void);
void clock_set_origin(void);       // makes this moment the journal's time 0
extern uint64_t clock_origin, clock_origin_wall; // that moment, by CLOCK_MONOTONIC and by the wall clock
uint64_t journal_now(void);
uint64_t monotonic_now(void); // for times from before the journal has an origin
struct timespec deadline_in(uint64_t nanoseconds); // for sem_timedwait

// journal_facts.c
void facts_init(const char *runtime, unsigned version);
char *facts_render(const char *path, size_t *length); // the caller frees the result
const char *program_name(void);

// journal_file.c
bool file_create(void);
void file_abandon(void);
const char *file_path(void);
// Copies a slot's chunk to the end of the file, and empties the slot. Returns 0 or an errno.
int file_take_chunk(struct block_header *chunk, size_t size);
struct slot *file_new_slot(uint64_t *offset, int *error);
void file_write_back(const struct slot *slot, uint64_t offset);
void file_count_lost(bool late); // late: after the journal was closed
uint64_t file_late_events(void);
void file_set_flag(uint64_t flag);
// Replaces the flags that say how the program has ended. A signal handler may call it.
void file_note_ending(uint64_t flags);
bool file_was_truncated(void);
void file_after_fork(void);

// journal_ring.c. Positions count cells.
uint64_t ring_create(uint64_t first_cell); // returns the number of cells, or 0 if the journal is to be no ring
bool ring_can_pin(void);
uint64_t ring_advance(struct file_header *header, bool pin); // after a cell has been written; returns the new position
uint64_t ring_next_offset(void);
void ring_hold_from(uint64_t position); // the oldest that a live reader needs; takes no lock
// Rises several times in each round of a ring. A thread then records again what its later records refer to.
// It is 0 if the journal is no ring, and orders no other memory.
extern uint32_t ring_period;
INLINE uint32_t ring_present_period(void) { return __atomic_load_n(&ring_period, __ATOMIC_RELAXED); }

// journal_recorder.c. A forked child opens a journal of its own at its first
// offload. on_open writes the first records of each journal, under process_lock.
bool recorder_start(void (*on_open)(void));
bool recorder_is_open(void);
extern bool paused; // by omp_control_tool; a flag that orders no other memory
struct thread;
extern void (*on_thread_end)(struct thread *); // may write the thread's last records
bool recorder_any_other_thread(bool (*test)(struct thread *)); // the test runs under process_lock
struct thread *recorder_add_writer(void); // a slot and a number for a writer that is no thread; NULL if it has none
void recorder_flush(void);
void recorder_close(int exit_status); // 0 if that is not known
void recorder_after_fork(void);

// Records that belong to the process, and to no thread, go into one stream.
extern pthread_mutex_t process_lock;
void process_record(int endpoint, struct record r);
void process_record_locked(int endpoint, struct record r, const void *text, size_t length);

// journal_sites.c
uint64_t sites_last(void); // grows with each new site
void sites_check_modules(void);
// Notes which module is the image that the host plugin has just loaded. Its code counts as the runtime's.
// Returns its path, or NULL. origin is where the program holds the image.
const char *sites_note_image(const void *image, size_t bytes, const void *origin);
// Gives a site number to each byte of a module's code, and returns the first, or 0.
uint64_t sites_number_code(const void *code, size_t bytes, bool *is_image);
void sites_keep_images(void); // keeps those modules loaded for good
void sites_after_fork(void);

#pragma GCC visibility pop

#endif
