// Writes the observer's records into a slot of the journal, which the recorder has lent it as to a thread of its own.
// So they outlast a crash like any other. Only the recorder can empty the slot, and records wait here until it has.
#include "observer.h"

#include <pub_tool_libcproc.h>
#include <pub_tool_vki.h>

enum { LONGEST = 32 + 10 * MAX_FIELDS + MOST_STACKS * (DEEPEST + 1) * sizeof(UInt) };

struct entry {
  struct entry *next;
  UInt tag, count;
  ULong fields[MAX_FIELDS];
  site stacks[MOST_STACKS];
  Bool urgent;
};

static struct entry *waiting, **last_link = &waiting;
static struct slot *slot; // NULL while the recorder has it
static UInt thread, sequence, length, sum;
static ULong origin, last_time;
static ULong last_fields[(RECORD_ACCESS - RECORD_ARRAY + 1) << TAG_TYPE_SHIFT][MAX_FIELDS]; // by their tag

ULong monotonic_now(void) {
  struct vki_timespec now;
  VG_(clock_gettime)(&now, VKI_CLOCK_MONOTONIC);
  return (ULong)now.tv_sec * 1000000000 + (ULong)now.tv_nsec;
}

static void add_to_sum(UChar byte) { sum = (sum ^ byte) * SUM_PRIME; }

static void put_byte(UChar byte) {
  slot->payload[length++] = byte;
  add_to_sum(byte);
}

static void put_varint(ULong value) {
  for (; value >= 0x80; value >>= 7) put_byte((UChar)value | 0x80);
  put_byte((UChar)value);
}

static void begin_chunk(ULong now) {
  struct block_header *chunk = &slot->chunk;
  chunk->thread = thread;
  chunk->sequence = sequence;
  chunk->tid = (UInt)VG_(getpid)();
  chunk->base = last_time = now;
  sum = SUM_SEED;
  for (SizeT i = 0; i < offsetof(struct block_header, commit); i++) add_to_sum(((const UChar *)chunk)[i]);
  VG_(memset)(last_fields, 0, sizeof last_fields);
}

static void put_stacks(const site stacks[MOST_STACKS]) {
  UInt numbers[MOST_STACKS * (DEEPEST + 1)];
  SizeT count = 0;
  for (Int i = 0; i < MOST_STACKS; i++) {
    count += site_numbers(stacks[i], numbers + count);
    numbers[count++] = 0;
  }
  while (count && !numbers[count - 1]) count--;
  put_varint(count * sizeof *numbers);
  for (SizeT i = 0; i < count * sizeof *numbers; i++) put_byte(((const UChar *)numbers)[i]);
}

// Each record makes a new pattern, which is the simplest form that docs/dev/journal.md allows.
static void encode(const struct entry *e) {
  __atomic_store_n(&slot->busy, last_time ?: 1, __ATOMIC_SEQ_CST); // pairs with the reader's load in internal/journal
  ULong now = MAX(monotonic_now() - origin, last_time);
  if (!length) begin_chunk(now);
  put_varint((now - last_time) << HEAD_BITS | HEAD_CHANGED | HEAD_JUMPS);
  last_time = now;
  put_varint(NEW_PATTERN);
  put_varint(e->tag);
  put_varint((1u << e->count) - 1);
  ULong *last = last_fields[e->tag - (RECORD_ARRAY << TAG_TYPE_SHIFT)];
  for (UInt i = 0; i < e->count; i++) {
    ULong difference = e->fields[i] - last[i];
    put_varint(difference << 1 ^ (ULong)((Long)difference >> 63));
    last[i] = e->fields[i];
  }
  put_stacks(e->stacks);
  // Both pair with the reader's reads of the slot.
  __atomic_store_n(&slot->chunk.commit, (ULong)sum << 32 | length, __ATOMIC_RELEASE);
  __atomic_store_n(&slot->busy, 0, __ATOMIC_RELEASE);
}

// Half of the slot is kept for mistakes, and a little for saying that those did not all fit.
static Bool has_room(Bool urgent) {
  return slot && length + 2 * LONGEST <= (urgent ? SLOT_CAPACITY : SLOT_CAPACITY / 2);
}

static struct entry entry_of(int endpoint, struct record r) {
  struct entry e = {.tag = (UInt)(r.type << TAG_TYPE_SHIFT | TAG_HAS_TEXT | endpoint), .count = (UInt)r.count};
  VG_(memcpy)(e.fields, r.fields, r.count * sizeof *r.fields);
  return e;
}

void journal_put(int endpoint, struct record r, const site stacks[MOST_STACKS], Bool urgent) {
  struct entry e = entry_of(endpoint, r);
  VG_(memcpy)(e.stacks, stacks, sizeof e.stacks);
  e.urgent = urgent;
  if (has_room(urgent) && (urgent || !waiting)) return encode(&e);
  *last_link = NEW(struct entry);
  **last_link = e;
  last_link = &(*last_link)->next;
}

void journal_put_last(struct record r) {
  struct entry e = entry_of(INSTANT, r);
  if (slot && length + LONGEST <= SLOT_CAPACITY) encode(&e);
}

static void write_waiting(Bool may_fill) {
  while (waiting && has_room(may_fill || waiting->urgent)) {
    struct entry *e = waiting;
    encode(e);
    waiting = e->next;
    VG_(free)(e);
  }
  if (!waiting) last_link = &waiting;
}

void journal_lend(Addr lent, UInt its_thread, UInt its_sequence, ULong its_origin) {
  slot = (struct slot *)lent;
  thread = its_thread;
  sequence = its_sequence;
  origin = its_origin;
  length = slot ? (UInt)slot->chunk.commit : 0;
  write_waiting(False);
}

Bool journal_take(Bool all) {
  notes_flush(all);
  if (!slot || (!waiting && length < SLOT_CAPACITY / 4)) return False;
  slot = NULL;
  return True;
}

// The process is ending, and the recorder may not have been told.
void journal_finish(void) {
  notes_flush(True);
  write_waiting(True);
  if (waiting) give_up(SEEN_NO_ROOM);
}

void journal_after_fork(void) {
  slot = NULL;
  last_time = 0;
  for (struct entry *next; waiting; waiting = next) {
    next = waiting->next;
    VG_(free)(waiting);
  }
  last_link = &waiting;
}
