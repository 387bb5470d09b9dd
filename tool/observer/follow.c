// What omptel fix needs beyond the mistakes: each place at which the host touches an array, the values that it gets
// from kernels, and which code has run. Nothing here is called without the option --follow.
#include "observer.h"

Bool follows;

// Touches

// An instruction mostly stays in one array. That is noted once between two constructs.
enum { RECENT_BITS = 10 };
static struct recent {
  const struct instruction *instruction;
  site calls;
  ULong constructs;
  struct range array;
} recent[2][1 << RECENT_BITS];

static void note_touch(Addr address, site by, Bool writes) {
  struct places p;
  places_find(&p, address, 1);
  if (!p.cells[0] || p.own) return;
  struct event e = {writes ? SEEN_HOST_WRITE : SEEN_HOST_READ, HOST, by, .bytes = {address, 1}};
  for (Int device = 0; device < DEVICES; device++)
    if (p.at[device + 1]) e.directive = mapping_of_host(device, e.bytes)->made;
  note(&e);
}

static inline void touch(struct instruction *i, Addr address, Bool writes) {
  const struct page *page = page_at(address);
  if (!page || !page->cells[address % PAGE >> page->shift] || mode & FOR_DEVICE || (running->blind && !writes)) return;
  struct recent *r = &recent[writes][(UWord)i / sizeof *i % (1 << RECENT_BITS)];
  if (r->instruction == i && r->calls == running->calls && r->constructs == constructs && holds(r->array, address))
    return;
  const struct array *array = array_at(address);
  if (!array) return;
  *r = (struct recent){i, running->calls, constructs, array->range};
  note_touch(address, site_of(i), writes);
}

void follow_load(struct instruction *i, Addr address) { touch(i, address, False); }

void follow_store(struct instruction *i, Addr address) { touch(i, address, True); }

void follow_range(struct range range, Bool writes) {
  for (SizeT size, done = 0; done < range.size; done += size) {
    size = range.size - done;
    if (cells_run(range.start + done, &size)) note_touch(range.start + done, running->calls, writes);
  }
}

// Values

// The sum is the same in any order and in any pieces. Only on the heap has a byte the same offset in each run.
void follow_values(const struct places *p, site reader) {
  const struct array *array = array_at(p->at[0]);
  struct event e = {SEEN_VALUES, HOST, reader, .bytes = {p->at[0], p->size}};
  for (Addr at = p->at[0]; at < p->at[0] + p->size; at++) {
    ULong place = array && array->made ? at - array->range.start : at % sizeof(UInt);
    ULong mixed = ((place << 8 | *(const UChar *)at) + 1) * 0x9e3779b97f4a7c15ul;
    e.values += (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9ul;
  }
  note(&e);
}

// Code

// Instructions between which there is no jump.
static struct stretch {
  struct range code;
  ULong last_ran; // the number of constructs by then, plus 1
  struct stretch *next;
} *stretches;

ULong *follow_code(struct range code) {
  struct stretch *s = VG_(perm_malloc)(sizeof *s, sizeof(void *));
  *s = (struct stretch){code, 0, stretches};
  stretches = s;
  return &s->last_ran;
}

void follow_record_code(void) {
  for (struct stretch *s = stretches; s; s = s->next) {
    UInt first = s->last_ran ? code_number(s->code.start) : 0;
    if (first)
      journal_put(INSTANT,
                  ACCESS_RECORD(.what = SEEN_RAN, .first = first, .last = first + 2 * (s->code.size - 1),
                                .times = s->last_ran - 1),
                  (site[MOST_STACKS]){0}, False);
    s->last_ran = 0;
  }
}
