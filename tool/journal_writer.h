// The event path: a thread's state, and the inline code that appends a record.
// Nothing here takes a lock or writes to memory that threads share.
#ifndef OMPTEL_JOURNAL_WRITER_H
#define OMPTEL_JOURNAL_WRITER_H

#include <string.h>

#include "bus_error.h"
#include "journal.h"
#include "journal_sites.h"

#pragma GCC visibility push(hidden)

enum { RECORD_MAX = 24 + 10 * MAX_FIELDS, TEXT_MAX = 8192 };

struct clock {
  uint64_t ticks, time; // the last reading of both clocks
  uint64_t scale;       // nanoseconds in 2^32 ticks
  uint64_t window;      // for how many ticks that reading may be extrapolated
  uint64_t anchor_ticks, anchor_time; // the earlier reading from which scale is measured
};

// A record of the open chunk, which predicts a later one.
struct pattern {
  struct pattern *next; // the one that followed it last time
  uint64_t context;
  uint32_t tag, number;
  uint64_t fields[];
};

// A record gets the pattern of the last one with its tag and its context. That is
// any number that tells it from others, such as its site. The parts of a region have FOLLOWS, for
// which the pattern before them stands.
#define FOLLOWS UINT64_MAX

enum { KEY_BITS = 12, PATTERN_WORDS = 32 << 10 };

struct patterns {
  struct pattern *last;
  uint64_t latest_id; // to which the ids of regions and operations are relative
  uint32_t used, count;
  bool jumped; // the record that is being made did not get the pattern that was predicted
  bool is_new; // and its pattern has been made for it
  uint16_t by_key[1 << KEY_BITS], by_tag[RECORD_TYPES << TAG_TYPE_SHIFT]; // places in words
  uint64_t words[PATTERN_WORDS]; // only those that are used take memory
};

// What one thread records with. The callbacks keep their own few fields here too.
struct thread {
  struct slot *slot;
  uint32_t length, sum;
  uint32_t capacity; // of the slot, or 0 if the chunk has no room for more patterns
  uint64_t last; // time of the previous record; never 0
  uint64_t last_id;
  struct clock clock;
  uint32_t number, tid, sequence;
  uint32_t in_kernel;      // kernel launches begun and not ended
  bool offloading;         // inside a region or a memory routine; the exit reads it, and it orders no other memory
  bool may_block_bus_errors;
  bool in_outer_region;    // a region inside another has ended, and the outer one has not
  bool skipping;           // the open non-EMI region began during a pause
  bool offloaded_in_phase; // offloaded since the last barrier that was recorded
  bool deferred_in_phase;  // made a target task since the last wait that was recorded
  struct launch {          // the operation for which the runtime may now call a driver
    uint64_t id;           // 0 if there is none
    int optype;            // 0 for a kernel
    bool has_no_end;       // no callback will say when it is over
  } launch;
  struct hashing *hashing; // with OMPTEL_HASH
  struct polls *polls;     // its runs of MPI's polls
  uint32_t open_polls;     // how many of those are open
  uint64_t range_reference; // the last one that it has recorded
  uint32_t range_period;    // and in which period of a ring
  struct stack_cache *stacks;
  uint32_t stacks_epoch; // the site_epoch in which those were seen
  uint64_t slot_offset;
  uint64_t cpu_time_at_exit; // only the exiting thread uses it
  struct thread *next, *next_free;
  struct patterns patterns;
};

enum { RECORDER_UNOPENED, RECORDER_ON, RECORDER_STOPPED, RECORDER_CLOSED, RECORDER_FAILED };
// The event path loads this relaxed: a thread that has its own state has been through thread_attach, whose load pairs
// with the store that turned the recorder on.
extern int recorder_state;
extern THREAD_LOCAL struct thread *this_thread;

COLD struct thread *thread_attach(bool offload);
COLD bool thread_make_room(struct thread *t, size_t size);
COLD void thread_begin_chunk(struct thread *t, uint64_t now);
COLD uint64_t clock_read(struct clock *c);
void patterns_reset(struct patterns *table);
struct pattern *patterns_jump(struct thread *t, uint32_t tag, uint64_t context, size_t count);
void encode_changes(struct thread *t, uint64_t elapsed, uint32_t changed, const uint64_t *differences, const void *text,
                    size_t length);

// The calling thread's state, or NULL if nothing is being recorded, in which
// case the event has been counted as lost. In a forked child only an offload
// event opens the journal.
INLINE struct thread *thread_for(bool offload) {
  struct thread *t = this_thread;
  if (UNLIKELY(!t || __atomic_load_n(&recorder_state, __ATOMIC_RELAXED) != RECORDER_ON))
    return thread_attach(offload);
  return t;
}

INLINE void thread_set_offloading(struct thread *t, bool now) {
  __atomic_store_n(&t->offloading, now, __ATOMIC_RELAXED);
}

INLINE bool thread_is_offloading(const struct thread *t) { return __atomic_load_n(&t->offloading, __ATOMIC_RELAXED); }

// Lets the thread survive a write to a page that is gone. If it returns true, call bus_errors_block afterwards.
INLINE bool thread_unblock(struct thread *t) {
  return UNLIKELY(t->may_block_bus_errors) && (t->may_block_bus_errors = bus_errors_unblock());
}

INLINE bool is_paused(void) { return __atomic_load_n(&paused, __ATOMIC_RELAXED); }

INLINE uint64_t new_id(struct thread *t) { return ++t->last_id; }

// The processor's own counter, where there is one that a program may read.
INLINE uint64_t clock_ticks(void) {
  uint64_t ticks = 0;
#if defined __x86_64__
  ticks = __builtin_ia32_rdtsc();
#elif defined __aarch64__
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
  return ticks;
}

INLINE uint64_t clock_now(struct clock *c) {
  uint64_t ticks = clock_ticks() - c->ticks;
  if (!UNLIKELY(ticks >= c->window)) return c->time + (ticks * c->scale >> 32);
  return clock_read(c);
}

// The program may have blocked SIGBUS, or taken its handler, since the thread's last record. Finding out takes
// two system calls, so the thread does that only after a time in which the program could have done much.
INLINE void thread_was_absent(struct thread *t, uint64_t from, uint64_t to) {
  enum { LONG_ABSENCE = 250000 }; // nanoseconds; a shorter one is common where threads wait for each other
  if (UNLIKELY(to > from + LONG_ABSENCE)) {
    t->may_block_bus_errors = true;
    bus_errors_arm();
  }
}

INLINE uint64_t thread_recheck_signals(struct thread *t) {
  uint64_t now = clock_now(&t->clock);
  thread_was_absent(t, t->last, now);
  return now;
}

struct cursor {
  struct slot *slot;
  size_t length;
  uint32_t sum;
};

INLINE struct cursor cursor_of(const struct thread *t) { return (struct cursor){t->slot, t->length, t->sum}; }

INLINE void put_byte(struct cursor *c, uint8_t byte) {
  c->slot->payload[c->length++] = byte;
  c->sum = (c->sum ^ byte) * SUM_PRIME;
}

INLINE void put_varint(struct cursor *c, uint64_t value) {
  for (; value >= 0x80; value >>= 7) put_byte(c, (uint8_t)value | 0x80);
  put_byte(c, (uint8_t)value);
}

// Most heads need two bytes. Giving a shorter one two as well spares a branch that the processor often guesses wrong.
INLINE void put_head(struct cursor *c, uint64_t head) {
  put_byte(c, (uint8_t)head | 0x80);
  for (head >>= 7; UNLIKELY(head >= 0x80); head >>= 7) put_byte(c, (uint8_t)head | 0x80);
  put_byte(c, (uint8_t)head);
}

INLINE void commit(struct thread *t, struct cursor c) {
  t->sum = c.sum;
  t->length = (uint32_t)c.length;
  // Both pair with the reader's reads of the slot in internal/journal.
  __atomic_store_n(&c.slot->chunk.commit, (uint64_t)c.sum << 32 | c.length, __ATOMIC_RELEASE);
  __atomic_store_n(&c.slot->busy, 0, __ATOMIC_RELEASE);
}

INLINE bool is_predicted(const struct pattern *p, uint32_t tag, uint64_t context) {
  return p->tag == tag && (context == FOLLOWS || p->context == context);
}

#define FIELD_INDEX(layout, field) (offsetof(union layout, named.field) / sizeof(uint64_t))

INLINE bool has_relative_id(int type) {
  return type == RECORD_TARGET || type == RECORD_SUBMIT || type == RECORD_DATA_OP;
}

// A field as it is stored. Ids that are relative to the latest one repeat from one region to the next.
INLINE uint64_t stored_field(struct record r, size_t i, uint64_t latest_id) {
  bool is_region = (r.type == RECORD_SUBMIT && i == FIELD_INDEX(submit_fields, region)) ||
                   (r.type == RECORD_DATA_OP && i == FIELD_INDEX(data_op_fields, region));
  return is_region || (i == 0 && has_relative_id(r.type)) ? r.fields[i] - latest_id : r.fields[i];
}

INLINE void append_unblocked(struct thread *t, int endpoint, struct record r, uint64_t context, const void *text,
                             size_t length) {
  // Emptying a full slot takes a write to the file. A begin asks for extra room,
  // so that this seldom happens before its end and is timed as part of the operation.
  size_t room = length + (endpoint == OMPT_END ? RECORD_MAX : 4 * RECORD_MAX);
  // A signal handler may have left the last record half made, as by exit. The patterns are then ahead of the
  // chunk, which must end.
  if (UNLIKELY(t->length + room > t->capacity || t->slot->busy) && !thread_make_room(t, room)) return;

  // Set before the clock is read: the live reader loads busy before it loads commit.
  __atomic_store_n(&t->slot->busy, t->last, __ATOMIC_RELAXED);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  // A region's items take its time, since reading the clock is most of what a record costs.
  uint64_t now = r.type == RECORD_ITEM ? t->last : clock_now(&t->clock);
  if (UNLIKELY(now < t->last)) now = t->last;
  if (UNLIKELY(t->length == 0)) thread_begin_chunk(t, now);
  uint64_t elapsed = now - t->last;
  uint64_t latest_id = t->patterns.latest_id;
  t->last = now;
  if (has_relative_id(r.type) && endpoint != OMPT_END) t->patterns.latest_id = r.fields[0];

  uint32_t tag = (uint32_t)((r.type + r.variant) << TAG_TYPE_SHIFT | (text ? TAG_HAS_TEXT : 0) | (endpoint & 3));
  struct pattern *p = t->patterns.last->next;
  if (UNLIKELY(!is_predicted(p, tag, context))) p = patterns_jump(t, tag, context, r.count);
  t->patterns.last = p;

  uint32_t changed = 0;
  uint64_t differences[MAX_FIELDS];
#pragma GCC unroll 16
  for (size_t i = 0; i < r.count; i++) {
    uint64_t value = stored_field(r, i, latest_id);
    if (UNLIKELY(value != p->fields[i])) {
      changed |= 1u << i;
      differences[i] = value - p->fields[i];
      p->fields[i] = value;
    }
  }
  if (UNLIKELY(changed || t->patterns.jumped) || text) {
    encode_changes(t, elapsed, changed, differences, text, length);
    return;
  }
  struct cursor c = cursor_of(t);
  put_head(&c, elapsed << HEAD_BITS);
  commit(t, c);
}

// Between the records of one region only the runtime runs.
INLINE bool may_follow_program(int endpoint, struct record r) {
  if (r.type == RECORD_DATA_OP) return endpoint != OMPT_END && !r.fields[FIELD_INDEX(data_op_fields, region)];
  if (r.type == RECORD_TARGET) return endpoint != OMPT_END;
  return r.type != RECORD_SUBMIT && r.type != RECORD_ITEM && r.type != RECORD_MPI; // for the last, see ompt_mpi.c
}

// Appends a record of journal_records.h to the thread's slot. A negative int in
// a field is sign-extended, as readers expect.
INLINE void append(struct thread *t, int endpoint, struct record r, uint64_t context, const void *text,
                   size_t length) {
  if (may_follow_program(endpoint, r)) thread_recheck_signals(t);
  bool blocked = thread_unblock(t);
  append_unblocked(t, endpoint, r, context, text, length);
  if (UNLIKELY(blocked)) bus_errors_block();
}

INLINE void record_text(struct thread *t, int endpoint, struct record r, const void *text, size_t length) {
  append(t, endpoint, r, 0, text, length);
}

INLINE void record(struct thread *t, int endpoint, struct record r) { append(t, endpoint, r, 0, NULL, 0); }

INLINE void record_in(struct thread *t, uint64_t context, int endpoint, struct record r) {
  append(t, endpoint, r, context, NULL, 0);
}

INLINE uint32_t checksum(const void *data, size_t length) {
  uint32_t sum = SUM_SEED;
  for (size_t i = 0; i < length; i++) sum = (sum ^ ((const uint8_t *)data)[i]) * SUM_PRIME;
  return sum;
}

#pragma GCC visibility pop

#endif
