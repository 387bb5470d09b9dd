// The mappings, and through them the places that one byte of the program has.
#include "observer.h"

static range_set by_host[DEVICES], by_device;
static struct mapping *spares; // pages remember mappings, so their memory stays a mapping's

struct mapping *mapping_of_host(Int device, struct range host) {
  return ranges_find(&by_host[device], host.start, host.size);
}

struct mapping *mapping_in(struct range on_device) { return ranges_find(&by_device, on_device.start, on_device.size); }

static void count_in_pages(const struct mapping *m, Int change) {
  for (Addr at = m->host.start; at < end_of(m->host); at += in_page(at, PAGE))
    page_make(at)->mappings[m->device] += (UInt)change;
}

static void unlink(struct mapping *m) {
  count_in_pages(m, -1);
  ranges_remove(&by_host[m->device], &m->host);
  ranges_remove(&by_device, &m->on_device);
  *m = (struct mapping){.next_free = spares};
  spares = m;
}

// A section is mapped only as far as its allocation goes. The rest has been reported, and is taken as it is.
static struct mapping *link(Int device, struct range host, Addr on_device) {
  struct range section = host;
  host.size = memory_track(host);
  cells_set(on_device + host.size, section.size - host.size, ON_DEVICE | CURRENT | IDEAL);
  if (!host.size) return NULL;
  struct mapping *m;
  while ((m = mapping_of_host(device, host) ?: mapping_in((struct range){on_device, host.size}))) unlink(m);
  m = spares ?: NEW(struct mapping);
  spares = m->next_free;
  *m = (struct mapping){host, {on_device, host.size}, device, running->calls, NULL};
  ranges_add(&by_host[device], &m->host, m);
  ranges_add(&by_device, &m->on_device, m);
  count_in_pages(m, 1);
  return m;
}

void mapping_add(Int device, struct range host, Addr on_device) {
  struct block *b = block_at(on_device);
  if (!b || b->kind != BLOCK_DEVICE) return;
  host.size = MIN(host.size, end_of(b->used) - MIN(end_of(b->used), on_device));
  b->section = host;
  b->to_host = (Word)(host.start - on_device);
  struct mapping *m = link(device, host, on_device);
  // omp_target_associate_ptr may be given memory that has values. Both sides then count as current.
  struct places p;
  for (SizeT done = 0; m && done < m->host.size; done += p.size) {
    p.size = m->host.size - done;
    if (status_of(cells_run(on_device + done, &p.size)) == UNSET) continue;
    places_find(&p, on_device + done, p.size);
    places_set(&p, 0, p.cells[0] & ~EXCLUSIVE);
    places_set(&p, p.own, p.cells[p.own] & ~EXCLUSIVE);
  }
}

void mapping_declare(struct range host) {
  memory_track(host);
  cells_set(host.start, host.size, CURRENT | IDEAL | EXCLUSIVE);
}

static Bool is_zero(Addr address, SizeT size) {
  while (size && !((const UChar *)address)[size - 1]) size--;
  return !size;
}

// A device starts with the values that the compiler gave it. The host may have changed its own before the image
// was loaded. Where a constructor has run on each side, they may rightly differ.
void mapping_add_declared(Int device, struct range host, Addr on_device, Bool computed) {
  struct mapping *m = link(device, host, on_device);
  if (!m) return;
  m->made = 0;
  Bool is_constructed = computed && !is_zero(on_device, host.size);
  for (SizeT size, done = 0; done < m->host.size; done += size) {
    size = m->host.size - done;
    cell c = cells_run(host.start + done, &size);
    Bool is_changed = status_of(c) != CURRENT || (writer_of(c) && !is_constructed);
    cells_set(on_device + done, size, ON_DEVICE | (is_changed ? STALE : CURRENT | IDEAL));
    if (!is_changed) cells_set(host.start + done, size, c & ~EXCLUSIVE);
  }
}

void mapping_remove(struct mapping *m) {
  struct places p;
  for (SizeT done = 0; done < m->host.size; done += p.size) {
    p.size = m->host.size - done;
    if (status_of(cells_run(m->host.start + done, &p.size)) != STALE) continue;
    places_find(&p, m->on_device.start + done, p.size);
    copies_drop(&p);
  }
  unlink(m);
}

void mapping_remove_at(Int device, Addr host) {
  struct mapping *m = mapping_of_host(device, (struct range){host, 1});
  if (m) mapping_remove(m);
}

// The host's memory has ended. That is the one mistake, whatever later becomes of the device's.
void mapping_orphan(struct mapping *m) {
  struct block *b = block_at(m->on_device.start);
  if (b) b->is_orphan = True;
  cells_set(m->on_device.start, m->on_device.size, ON_DEVICE | CURRENT | IDEAL);
  unlink(m);
}

// Places

static inline struct mapping *mapping_on_device(struct page *page, Addr address) {
  struct mapping *m = page->mapping[0];
  return m && holds(m->on_device, address) ? m : (page->mapping[0] = ranges_find(&by_device, address, 1));
}

// Cuts the size to what is mapped alike.
static inline struct mapping *mapping_on_host(struct page *page, Int device, Addr address, SizeT *size) {
  struct mapping *m = page->mapping[device];
  if (m && m->device == device && holds(m->host, address)) return m;
  for (struct mapping *found; (found = ranges_find(&by_host[device], address, *size));) {
    if (found->host.start <= address) return page->mapping[device] = found;
    *size = found->host.start - address;
  }
  return NULL;
}

static inline void add_place(struct places *p, Int place, Addr address) {
  p->at[place] = address;
  p->cells[place] = cells_run(address, &p->size);
}

void places_find(struct places *p, Addr address, SizeT size) {
  *p = (struct places){.size = size};
  cell own = cells_run(address, &p->size);
  if (own & ON_DEVICE) {
    p->mapping = mapping_on_device(page_at(address), address);
    p->own = 1 + (p->mapping ? p->mapping->device : 0);
  }
  p->at[p->own] = address;
  p->cells[p->own] = own;
  if (p->mapping) {
    p->size = MIN(p->size, end_of(p->mapping->on_device) - address);
    add_place(p, 0, address - p->mapping->on_device.start + p->mapping->host.start);
  } else if (p->own) {
    for (struct mapping *next; (next = mapping_in((struct range){address, p->size}));)
      p->size = next->on_device.start - address;
  }
  struct page *page = p->cells[0] ? page_at(p->at[0]) : NULL;
  for (Int device = 0; page && device < DEVICES; device++) {
    if (!page->mappings[device] || device + 1 == p->own) continue;
    const struct mapping *m = mapping_on_host(page, device, p->at[0], &p->size);
    if (!m) continue;
    p->size = MIN(p->size, end_of(m->host) - p->at[0]);
    add_place(p, device + 1, p->at[0] - m->host.start + m->on_device.start);
  }
}

void places_set(struct places *p, Int place, cell value) {
  if (p->at[place] && p->cells[place] != value) cells_set(p->at[place], p->size, value);
  p->cells[place] = value;
}

Int places_newest(const struct places *p, Int but) {
  for (Int place = 0; place <= DEVICES; place++)
    if (p->at[place] && place != but && status_of(p->cells[place]) == CURRENT) return place;
  return -1;
}

// Each side has its own value of a pointer. A device's is out of date only if it leads to other mapped data than
// the host's, and the host's never is.
static Bool pointers_agree(UWord on_device, UWord on_host, Bool for_device) {
  const struct block *b = block_at(on_device);
  const struct mapping *m = mapping_in((struct range){on_device, 1});
  if (!m && (!b || b->kind < BLOCK_DEVICE)) return False;
  if (!for_device) return True;
  if (m) return on_device - m->on_device.start + m->host.start == on_host;
  return !b->section.size || on_device + (UWord)b->to_host == on_host;
}

static Bool words_agree(const struct places *p, Int a, Int b, SizeT offset, SizeT size) {
  Addr x = p->at[a] + offset, y = p->at[b] + offset;
  if (size < sizeof(UWord)) return !VG_(memcmp)((const void *)x, (const void *)y, size);
  UWord in_a = *(const UWord *)x, in_b = *(const UWord *)y;
  if (in_a == in_b || (a && b)) return in_a == in_b;
  UWord on_device = a ? in_a : in_b, on_host = a ? in_b : in_a;
  Bool may_be_pointer = on_device >> 47 == 0 && on_device >> 20;
  return may_be_pointer && pointers_agree(on_device, on_host, status_of(p->cells[a ?: b]) == STALE);
}

static SizeT word_at(const struct places *p, Int place, SizeT offset) {
  return MIN(p->size - offset, sizeof(UWord) - (p->at[place] + offset) % sizeof(UWord));
}

Bool places_cut_to_agreement(struct places *p, Int a, Int b) {
  SizeT done = word_at(p, a, 0);
  Bool agree = words_agree(p, a, b, 0, done);
  while (done < p->size && words_agree(p, a, b, done, word_at(p, a, done)) == agree) done += word_at(p, a, done);
  p->size = done;
  return agree;
}
