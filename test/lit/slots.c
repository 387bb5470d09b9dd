// The slot protocol under ThreadSanitizer: threads append, seal and end, beside a reader of their slots, and then
// the journal is closed. The library refuses to trace in such a process, so this links the journal's files directly.
// RUN: clang-22 -g -O1 -fsanitize=thread -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -iquote %root/tool %s \
// RUN:   %root/tool/journal_*.c %root/tool/{bus_error,guard,message,rank,settings}.c \
// RUN:   -Wl,--wrap=mmap -o %t
// DEFINE: %{run} = %trace TSAN_OPTIONS=halt_on_error=1
//
// Every region arrives: 3 rounds of 4 threads, with 10,000 each.
// RUN: %{run} %t && %report -f json 2>&1 | FileCheck %s --implicit-check-not=omptel:
// RUN: %{run} NO_SHARED_MAPPINGS=1 %t && %report -f json 2>&1 | FileCheck %s --implicit-check-not=omptel:
// CHECK: "complete": true
// CHECK: "regions": 120000
//
// RUN: %{run} OMPTEL_WHEN_FULL=drop-oldest OMPTEL_MAX_SIZE=512k %t 2>&1 | FileCheck %s --check-prefix=RING
// RUN: %report 2>&1 | not grep damaged
// RING: oldest events are dropped
//
// RUN: %{run} OMPTEL_MAX_SIZE=300k %t 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: recording stopped
//
// RUN: %{run} CLOSE_EARLY=1 %t && %report 2>&1 | not grep damaged
// RUN: %{run} CLOSE_EARLY=1 NO_SHARED_MAPPINGS=1 %t && %report 2>&1 | not grep damaged
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "journal_writer.h"
#include "message.h"
#include "settings.h"

enum { ROUNDS = 3, WRITERS = 4, REGIONS = 10000, SITES = 100, TARGET = 1 };

// The library's linker flags supply this.
int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  return sigaction(number, action, old);
}

void *__real_mmap(void *, size_t, int, int, int, off_t);

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  if (flags & MAP_SHARED && getenv("NO_SHARED_MAPPINGS")) return MAP_FAILED;
  return __real_mmap(address, size, protection, flags, fd, offset);
}

// The real reader lets a slot be emptied and filled again under it, and notices that by the checksum. That would be
// a race to ThreadSanitizer, so a writer takes the lock when it may empty its slot. All its other records reach the
// reader through the commit word alone, which is what is tested.
static struct writer {
  pthread_t thread;
  pthread_mutex_t lock;
  const struct slot *slot;
} writers[WRITERS];

static void show_slot(struct writer *w, const struct slot *slot) {
  pthread_mutex_lock(&w->lock);
  w->slot = slot;
  pthread_mutex_unlock(&w->lock);
}

static void record_region(struct writer *w, struct thread *t, uint64_t site) {
  bool may_seal = t->length + 8 * RECORD_MAX > t->capacity;
  if (may_seal) pthread_mutex_lock(&w->lock);
  uint64_t id = new_id(t);
  thread_set_offloading(t, true);
  record_in(t, site, OMPT_BEGIN, TARGET_RECORD(.id = id, .kind = TARGET, .site = site));
  record_in(t, FOLLOWS, OMPT_END, TARGET_END_RECORD(.id = id, .kind = TARGET));
  thread_set_offloading(t, false);
  if (may_seal) pthread_mutex_unlock(&w->lock);
}

// There are enough sites for their table to grow while other threads search it.
static void *write_regions(void *writer) {
  for (int i = 0; i < REGIONS; i++) {
    struct thread *t = thread_for(true);
    if (!t) continue;
    if (i == 0) show_slot(writer, t->slot);
    record_region(writer, t, site_of((const char *)write_regions + i % SITES, ROLE_PRAGMA));
  }
  show_slot(writer, NULL); // a thread of the next round gets it
  return NULL;
}

static void check_slot(const struct slot *slot) {
  (void)__atomic_load_n(&slot->busy, __ATOMIC_RELAXED); // with acquire, it would hide a fault of the commit word's
  uint64_t word = __atomic_load_n(&slot->chunk.commit, __ATOMIC_ACQUIRE);
  uint32_t length = (uint32_t)word;
  if (!length) return;
  struct cursor copy = {&(struct slot){0}, 0, checksum(&slot->chunk, offsetof(struct block_header, commit))};
  for (uint32_t i = 0; i < length; i++) put_byte(&copy, slot->payload[i]);
  assert(copy.sum == word >> 32);
}

static bool finished; // orders no other memory

static void *read_slots(void *unused) {
  while (!__atomic_load_n(&finished, __ATOMIC_RELAXED)) {
    for (struct writer *w = writers; w < writers + WRITERS; w++) {
      pthread_mutex_lock(&w->lock);
      if (w->slot) check_slot(w->slot);
      pthread_mutex_unlock(&w->lock);
    }
    ring_hold_from(0); // a ring that is full now waits for this reader
    usleep(200);
    ring_hold_from(UINT64_MAX);
    usleep(1000);
  }
  return unused;
}

static bool is_offloading(struct thread *t) { return thread_is_offloading(t); }

// What omp_control_tool and the exit do to other threads' slots.
static void *flush_slots(void *unused) {
  while (!__atomic_load_n(&finished, __ATOMIC_RELAXED)) {
    recorder_flush();
    recorder_any_other_thread(is_offloading);
    usleep(200);
  }
  return unused;
}

static void no_first_records(void) {}

int main(void) {
  message_init();
  settings_load();
  clock_init();
  facts_init("slots.c", 0);
  if (!recorder_start(no_first_records)) return 1;
  for (struct writer *w = writers; w < writers + WRITERS; w++) pthread_mutex_init(&w->lock, NULL);

  pthread_t reader, flusher;
  pthread_create(&reader, NULL, read_slots, NULL);
  pthread_create(&flusher, NULL, flush_slots, NULL);
  for (int round = 1; round <= ROUNDS; round++) {
    for (struct writer *w = writers; w < writers + WRITERS; w++) pthread_create(&w->thread, NULL, write_regions, w);
    if (round == ROUNDS && getenv("CLOSE_EARLY")) recorder_close(0);
    for (struct writer *w = writers; w < writers + WRITERS; w++) pthread_join(w->thread, NULL);
  }
  process_record(INSTANT, STATE_RECORD(.state = STAGE_FINALIZED));
  if (recorder_is_open()) recorder_close(0);
  __atomic_store_n(&finished, true, __ATOMIC_RELAXED);
  pthread_join(reader, NULL);
  pthread_join(flusher, NULL);
}
