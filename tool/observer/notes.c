// Adds up equal events, so that a loop makes one record and not millions. A mistake is recorded when it is first
// made, since the program may crash next. Its repetitions, and the needs, follow from time to time.
#include "observer.h"

#include <pub_tool_oset.h>

ULong constructs, work_done;
Bool has_given_up;

struct note {
  struct key {
    Addr array; // where it starts; for memory that is no array, the device's section, or 0
    UInt what;
    site access, writer, directive, mapping;
  } key;
  struct event first;
  struct array array;
  Addr lowest, highest;
  ULong bytes, times, values; // since the last record
  ULong last_construct;       // plus 1, since it counts once between two constructs
};

static OSet *notes;
enum { RECENT_BITS = 8 };
static struct note *recent[1 << RECENT_BITS];

static Word compare(const void *key, const void *element) {
  const struct key *a = key, *b = element;
  if (a->array != b->array) return a->array < b->array ? -1 : 1;
  return VG_(memcmp)(&a->what, &b->what, sizeof a->what + 4 * sizeof(site));
}

static Bool is_right(UInt what) {
  return what == SEEN_NEED_TO_DEVICE || what == SEEN_NEED_TO_HOST || (what >= SEEN_HOST_READ && what <= SEEN_RAN);
}

static void record(struct note *n) {
  const struct event *e = &n->first;
  journal_put(INSTANT,
              ACCESS_RECORD(.what = e->what, .device = (uint64_t)(Long)e->device, .first = n->lowest,
                            .last = n->highest, .bytes = n->bytes, .times = n->times, .array = n->array.range.start,
                            .array_bytes = n->array.range.size, .section = e->section.start,
                            .section_bytes = e->section.size, .writes = e->writes, .in_part = e->in_part,
                            .other = (uint64_t)(Long)e->other, .values = n->values),
              (site[MOST_STACKS]){e->access, e->writer, e->directive, n->array.made, e->mapping}, !is_right(e->what));
  n->bytes = n->times = n->values = 0;
}

static struct note *find(const struct key *key, const struct event *e, const struct array *array) {
  if (!notes) notes = VG_(OSetGen_Create)(0, compare, VG_(malloc), "omptel", VG_(free));
  struct note *n = VG_(OSetGen_Lookup)(notes, key);
  if (n) return n;
  n = VG_(OSetGen_AllocNode)(notes, sizeof *n);
  *n = (struct note){*key, *e, .lowest = e->bytes.start};
  if (array) n->array = *array;
  VG_(OSetGen_Insert)(notes, n);
  return n;
}

void note(const struct event *e) {
  const struct array *array = array_at(e->section.size && !is_right(e->what) ? e->section.start : e->bytes.start);
  Addr start = array ? array->range.start : e->section.start;
  struct key key = {start, e->what, e->access, e->writer, e->directive, e->mapping};
  ULong hash = (key.array + ((ULong)key.access << 20) + key.writer) * 0x9e3779b97f4a7c15ul;
  struct note **cached = &recent[hash >> (64 - RECENT_BITS)], *n = *cached;
  if (!n || n->key.array != key.array || n->key.what != key.what || n->key.access != key.access ||
      n->key.writer != key.writer || n->key.directive != key.directive || n->key.mapping != key.mapping)
    n = *cached = find(&key, e, array);
  Bool is_new = !n->last_construct;
  if (e->what == SEEN_TOO_LONG && n->last_construct == constructs + 1) return; // at its clause, and at its mapping
  n->times += n->last_construct != constructs + 1;
  n->last_construct = constructs + 1;
  n->bytes += e->bytes.size;
  n->values += e->values;
  n->lowest = MIN(n->lowest, e->bytes.start);
  n->highest = MAX(n->highest, end_of(e->bytes) - 1);
  n->first.in_part &= e->in_part;
  if (is_new && !is_right(e->what)) record(n);
}

void notes_end_array(struct range array) {
  while (notes) {
    VG_(OSetGen_ResetIterAt)(notes, &(struct key){.array = array.start});
    struct note *n = VG_(OSetGen_Next)(notes);
    if (!n || !holds(array, n->key.array)) return;
    if (n->bytes) record(n);
    VG_(OSetGen_FreeNode)(notes, VG_(OSetGen_Remove)(notes, &n->key));
    VG_(memset)(recent, 0, sizeof recent);
  }
}

void notes_flush(Bool all) {
  static ULong last_time;
  const ULong period = 2000000000; // nanoseconds
  ULong now = monotonic_now();
  if (all) follow_record_code();
  if (!notes || (!all && now - last_time < period)) return;
  last_time = now;
  VG_(OSetGen_ResetIter)(notes);
  for (struct note *n; (n = VG_(OSetGen_Next)(notes));)
    if (n->bytes) record(n);
}

// The parent records what it had added up.
void notes_after_fork(void) {
  if (notes) VG_(OSetGen_Destroy)(notes);
  notes = NULL;
  VG_(memset)(recent, 0, sizeof recent);
}

// This may not allocate.
void give_up(UInt why) {
  if (!has_given_up) journal_put_last(ACCESS_RECORD(.what = why, .times = 1));
  has_given_up = True;
}
