// One read or write of the program. Most change no state, and leave by the first lines of on_load and on_store.
#include "observer.h"

Bool shares_memory;

// Memory without cells that a kernel has rightly used, such as its stack, in pieces of 16 bytes.
enum { HARMLESS_BITS = 12, PIECE_BITS = 4 };
static Addr harmless[1 << HARMLESS_BITS];

void access_forget_harmless(void) { VG_(memset)(harmless, 0, sizeof harmless); }

static inline Addr *harmless_entry(Addr address) { return &harmless[(address >> PIECE_BITS) % (1 << HARMLESS_BITS)]; }

static inline Bool is_harmless(Addr address, SizeT size) {
  Addr last = address + size - 1;
  return *harmless_entry(address) == address >> PIECE_BITS && *harmless_entry(last) == last >> PIECE_BITS;
}

// Fills in where the bytes are, and notes the event.
static void note_at(const struct places *p, struct event *e, UInt what, site why) {
  const struct block *b = p->at[0] ? NULL : block_at(p->at[p->own]);
  Bool has_source = b && what == SEEN_NEED_TO_DEVICE;
  e->what = what;
  e->writer = site_writer(why);
  e->directive = site_directive(why) ?: p->mapping ? p->mapping->made : 0;
  e->bytes = (struct range){p->at[0] ?: p->at[p->own] + (has_source ? (Addr)b->to_host : 0), p->size};
  e->section = p->mapping ? p->mapping->host : b ? b->used : (struct range){0, 0};
  if (p->mapping && e->device != HOST) {
    e->device = p->mapping->device;
    e->mapping = what == SEEN_DROPPED ? p->mapping->made : 0;
  }
  note(e);
}

// Returns whether the memory is not this side's to use.
static Bool is_trespass(struct places *p, struct event *e, enum code by) {
  Addr address = p->at[p->own];
  if ((e->device != HOST) == (p->own != 0)) return False;
  if (e->device == HOST) {
    if (shares_memory || mode & FOR_MPI) return False;
    note_at(p, e, SEEN_DEVICE_POINTER, site_pair(0, p->mapping || !block_at(address) ? 0 : block_at(address)->made));
    return True;
  }
  const struct block *b = block_at(address);
  if (b && b->kind >= BLOCK_DEVICE) {
    Addr shift = b->section.size ? (Addr)b->to_host : 0;
    e->what = b->kind == BLOCK_DEVICE ? SEEN_OUTSIDE : SEEN_UNMAPPED;
    e->directive = b->made;
    e->section = b->section.size ? b->section : b->used;
    e->bytes = (struct range){address + shift, p->size};
    if (!b->is_orphan) note(e);
    return True;
  }
  if (shares_memory || by == CODE_PROGRAM || !is_hosts_own(address, by)) {
    Bool for_any_code = !b || b->kind == BLOCK_OTHER || by == CODE_IMAGE;
    if (!p->cells[0] && for_any_code) *harmless_entry(address) = address >> PIECE_BITS;
    return False;
  }
  if (b) array_add(b->used);
  note_at(p, e, SEEN_HOST_POINTER, 0);
  return True;
}

// The ideal run copies the bytes now, unless it did so during an earlier mapping.
static void need(struct places *p, struct event *e, Bool is_needed) {
  cell on_this_device = p->own ? (cell)IDEAL_DEVICE_0 << (p->own - 1) : 0;
  if (is_needed && !(p->cells[0] & on_this_device)) {
    Int newest = status_of(p->cells[p->own]) == STALE ? places_newest(p, p->own) : p->own;
    site writer = newest < 0 ? 0 : site_writer(writer_of(p->cells[newest]));
    note_at(p, e, p->own ? SEEN_NEED_TO_DEVICE : SEEN_NEED_TO_HOST, writer);
  }
  for (Int place = 0; place <= DEVICES; place++) {
    cell flags = (place == p->own ? IDEAL : 0) | (place ? 0 : on_this_device);
    if (p->at[place]) places_set(p, place, (p->cells[place] & ~EXCLUSIVE) | flags);
  }
}

// Returns whether the bytes would have had to be copied. A write that left the value as it was makes nothing stale.
static Bool check_stale(struct places *p, struct event *e) {
  Int newest = places_newest(p, p->own);
  if (newest >= 0 && places_cut_to_agreement(p, p->own, newest)) {
    places_set(p, newest, p->cells[newest] & ~EXCLUSIVE);
    places_set(p, p->own, with_value(p->cells[p->own], CURRENT, writer_of(p->cells[newest])));
    return False;
  }
  e->other = newest - 1;
  note_at(p, e, SEEN_STALE, newest < 0 ? 0 : writer_of(p->cells[newest]));
  return True;
}

static void check_unset(struct places *p, struct event *e) {
  cell own = p->cells[p->own];
  Int newest = places_newest(p, p->own);
  site writer = writer_of(newest < 0 ? own : p->cells[newest]);
  if (p->own && site_writer(writer_of(own))) e->other = HOST;
  note_at(p, e, SEEN_UNSET, site_pair(writer, site_directive(writer_of(own))));
}

// Reports a read of what the place has. Returns whether the value is one that the ideal run must bring there.
Bool access_check(struct places *p, struct event *e) {
  cell own = p->cells[p->own];
  if (own & GUARDED && tasks_check(p, e)) return True;
  switch (status_of(own)) {
  case STALE:
    return check_stale(p, e);
  case UNSET:
    check_unset(p, e);
    return p->own && places_newest(p, p->own) >= 0;
  case RESTORED:
    note_at(p, e, p->own ? SEEN_RESTORED : SEEN_LOST, writer_of(own));
    for (Int place = 0; p->own && place <= DEVICES; place++)
      if (status_of(p->cells[place]) == RESTORED)
        places_set(p, place, with_value(p->cells[place] | (place ? 0 : IDEAL), CURRENT, 0));
    break;
  case DROPPED:
  case LOST:
    note_at(p, e, status_of(own) == LOST ? SEEN_LOST : SEEN_DROPPED, writer_of(own));
  }
  return True;
}

// Gives a place a new value, which leaves the others behind. If the cell has IDEAL, the place made that value itself.
void access_overwrite(struct places *p, cell own) {
  Bool is_unset = status_of(own) == UNSET;
  cell on_this_device = p->own && own & IDEAL ? (cell)IDEAL_DEVICE_0 << (p->own - 1) : 0;
  for (Int place = 0; place <= DEVICES; place++) {
    cell old = p->cells[place], kept = old & (ON_DEVICE | GUARDED);
    if (!p->at[place]) continue;
    if (place == p->own)
      places_set(p, place, kept | own | (own & IDEAL ? EXCLUSIVE : 0));
    else if (!is_unset && (!place || status_of(old) != UNSET))
      places_set(p, place, kept | STALE | (place ? 0 : on_this_device));
    else if (!is_unset && !p->own) // it stays unset, and knows that the host has written since it was mapped
      places_set(p, place, with_value(old, UNSET, site_pair(writer_of(own), site_directive(writer_of(old)))));
  }
}

// Padding is shorter than a word. So a copy that takes some unset bytes along is a mistake only with a whole word.
static Bool is_padding(const struct places *p, struct range access) {
  Addr address = p->at[p->own];
  SizeT size = in_page(address, end_of(access) - address);
  cells_run(address, &size);
  Bool has_word = VG_ROUNDUP(address, sizeof(UWord)) + sizeof(UWord) <= address + size;
  return status_of(p->cells[p->own]) == UNSET && size < access.size && !has_word;
}

static inline void remember_write(struct page *page, Addr address, SizeT size, site writer) {
  struct last_write *w = (page->last_writes ?: page_make_last_writes(page)) + address % PAGE / LINE;
  UInt first = address % LINE, last = (UInt)MIN(first + size, LINE) - 1;
  Bool goes_on = w->writer == writer;
  *w = (struct last_write){writer, goes_on ? MIN(first, w->first) : first, goes_on ? MAX(last, w->last) : last};
}

static void write_places(struct places *p, struct event *e) {
  Addr address = p->at[p->own];
  if (p->cells[p->own] & GUARDED) tasks_check(p, e);
  if (follows && p->mapping && !(p->cells[p->own] & EXCLUSIVE))
    note(&(struct event){SEEN_KERNEL_WRITE, p->mapping->device, e->access, .bytes = {p->at[0], p->size}});
  if (p->cells[p->own]) return access_overwrite(p, with_value(IDEAL, CURRENT, e->access));
  for (Addr at = address; e->device == HOST && at < address + p->size; at = (at | (LINE - 1)) + 1)
    remember_write(page_make(at), at, address + p->size - at, e->access);
}

// A kernel's write to the host's memory has been reported, and must not lead to further findings.
static void forgive(struct places *p) {
  for (Int place = 0; p->cells[0] && place <= DEVICES; place++)
    places_set(p, place, with_value(p->cells[place], CURRENT, 0));
}

static void __attribute__((noinline)) observe(struct instruction *i, struct range range, Bool writes) {
  if (has_given_up) return;
  work_done++;
  struct places p;
  for (SizeT done = 0; done < range.size; done += p.size) {
    places_find(&p, range.start + done, range.size - done);
    struct event e = {.device = mode & FOR_DEVICE ? 0 : HOST, .access = site_of(i), .writes = writes};
    e.is_atomic = i->is_atomic;
    e.in_part = !writes && i->size > sizeof(UWord) && i->code <= CODE_IMAGE && p.size < range.size;
    cell own = p.cells[p.own];
    Bool trespasses = is_trespass(&p, &e, i->code);
    if (trespasses && !p.own) {
      if (writes) forgive(&p);
    } else if (writes) {
      write_places(&p, &e);
    } else if (own && !trespasses && !(i->only_moves && is_padding(&p, range))) {
      Bool is_needed = access_check(&p, &e);
      if (follows && !p.own && !(own & IDEAL)) follow_values(&p, e.access);
      if (!(own & IDEAL)) need(&p, &e, is_needed);
    }
  }
}

void access_range(struct range range, Bool writes) {
  if (mode & FOR_RUNTIME || (running->blind && !writes)) return;
  if (follows && !(mode & FOR_DEVICE)) follow_range(range, writes);
  observe(&(struct instruction){.code = CODE_SYSTEM, .only_moves = True}, range, writes);
}

// The cells of an access that lies within a page, and the bits that all of them have and that any has.
struct span {
  cell *first, *last, all, any;
};

static inline struct span span_of(const struct page *page, SizeT offset, SizeT size) {
  struct span s = {page->cells + (offset >> page->shift), page->cells + ((offset + size - 1) >> page->shift), ~0u, 0};
  for (const cell *c = s.first; c <= s.last; c++) {
    s.all &= *c;
    s.any |= *c;
  }
  return s;
}

static inline Bool all_are(struct span s, cell mask, cell value) {
  return (s.all & mask) == value && (s.any & mask) == value;
}

static inline cell own_side(void) { return mode & FOR_DEVICE ? ON_DEVICE : 0; }

void on_load(struct instruction *i, Addr address) {
  const struct page *page = page_at(address);
  SizeT offset = address % PAGE, size = i->size;
  if (LIKELY(offset + size <= PAGE)) {
    struct span s = page ? span_of(page, offset, size) : (struct span){0};
    if (all_are(s, STATUS | IDEAL | GUARDED | ON_DEVICE, CURRENT | IDEAL | own_side())) return;
    if (!s.any && (!own_side() || is_harmless(address, size))) return;
  }
  if (!running->blind) observe(i, (struct range){address, size}, False);
}

void on_store(struct instruction *i, Addr address) {
  struct page *page = page_at(address);
  SizeT offset = address % PAGE, size = i->size;
  Bool is_simple = page && offset + size <= PAGE;
  struct span s = LIKELY(is_simple) ? span_of(page, offset, size) : (struct span){0};
  if (!s.any && is_simple && !own_side()) return remember_write(page, address, size, site_of(i));
  if (!s.any && own_side() && is_harmless(address, size)) return;
  const cell own = CURRENT | EXCLUSIVE | IDEAL | own_side();
  if (all_are(s, STATUS | FLAGS, own) && !((offset | size) & ((1u << page->shift) - 1))) {
    cell value = own | site_of(i) << WRITER_SHIFT;
    for (cell *c = s.first; c <= s.last; c++) *c = value;
  } else {
    observe(i, (struct range){address, size}, True);
  }
  if (UNLIKELY(in_nowait_region)) tasks_mark_store(i, address);
}

void on_unknown_instruction(struct instruction *i) {
  note(&(struct event){.what = SEEN_UNKNOWN_INSTRUCTION, .device = HOST, .access = site_of(i)});
}
