// What the runtime's copies, and the ends of its mappings, make of the bytes' states. A copy between the places of
// one byte is never a mistake in itself: it only decides what a later read gets.
#include "observer.h"

// A place's value is about to go. Returns whether it is the current one, and differs from what the other has.
static Bool loses_value(struct places *p, Int place, Int other) {
  if (status_of(p->cells[place]) != CURRENT || status_of(p->cells[other]) != STALE) return False;
  if (!places_cut_to_agreement(p, place, other)) return True;
  places_set(p, other, with_value(p->cells[other], CURRENT, writer_of(p->cells[place])));
  return False;
}

// Gives the status to a place that has lost its value, and to those that were waiting for it.
static void lose_value(struct places *p, Int loser, UInt status, site why) {
  cell gone = places_newest(p, loser) < 0 ? IDEAL | IDEAL_DEVICES : 0; // then the ideal run has it nowhere either
  for (Int place = 0; place <= DEVICES; place++) {
    cell c = p->cells[place] & ~gone;
    Bool keeps_own = status_of(c) == UNSET || (status_of(c) == CURRENT && place != loser);
    if (!keeps_own) places_set(p, place, with_value(c, status, why));
  }
}

void copies_drop(struct places *p) {
  if (p->mapping && places_newest(p, p->own) < 0 && loses_value(p, p->own, 0))
    lose_value(p, p->own, DROPPED, site_pair(writer_of(p->cells[p->own]), p->mapping->made));
}

static void pass_on(struct places *p, Int from, Int to, cell flags) {
  cell c = p->cells[from];
  places_set(p, from, c & ~EXCLUSIVE);
  places_set(p, to, with_value(p->cells[to] | flags, status_of(c), writer_of(c)));
}

// is_mixed says that the copy also brings bytes that the host has changed. It is then an update that is
// too wide, and no attempt to start again from the host's values.
static void copy_to_device(struct places *p, Bool is_mixed) {
  Int device = p->own;
  if (loses_value(p, device, 0))
    lose_value(p, device, is_mixed ? LOST : RESTORED, site_pair(writer_of(p->cells[device]), running->calls));
  else
    pass_on(p, 0, device, 0);
}

static void copy_from_device(struct places *p) {
  Int device = p->own;
  if (loses_value(p, 0, device)) return lose_value(p, 0, LOST, site_pair(writer_of(p->cells[0]), running->calls));
  cell host = p->cells[0], there = p->cells[device];
  switch (status_of(there)) {
  case UNSET:
    return places_set(p, 0, with_value(host, UNSET, site_pair(writer_of(host), site_directive(writer_of(there)))));
  case STALE: // another device has the current value, which the host may have had too
    return places_set(p, 0, with_value(host, status_of(host) == CURRENT ? STALE : status_of(host), writer_of(host)));
  case CURRENT:
    return pass_on(p, device, 0, in_nowait_region && status_of(host) != CURRENT ? ARRIVED : 0);
  }
}

static Bool brings_changes(Addr on_device, SizeT size) {
  struct places p;
  for (SizeT done = 0; done < size; done += p.size) {
    p.size = size - done;
    if (status_of(cells_run(on_device + done, &p.size)) != STALE) continue;
    places_find(&p, on_device + done, p.size);
    if (status_of(p.cells[0]) == CURRENT && !places_cut_to_agreement(&p, p.own, 0)) return True;
  }
  return False;
}

// A copy is a use of both sides, as far as a nowait region is concerned.
static void check_waits(struct places *p, Int place, Bool writes) {
  if (!(p->cells[place] & GUARDED)) return;
  struct places side = *p;
  side.own = place;
  tasks_check(&side, &(struct event){.device = HOST, .access = running->calls, .writes = writes});
}

static void copy_mapped(Addr on_device, SizeT size, Bool inbound) {
  Bool is_mixed = !inbound && brings_changes(on_device, size);
  struct places p;
  for (SizeT done = 0; done < size; done += p.size) {
    places_find(&p, on_device + done, size - done);
    if (!p.mapping) continue;
    check_waits(&p, p.own, !inbound);
    check_waits(&p, 0, inbound && status_of(p.cells[0]) != CURRENT);
    if (inbound)
      copy_from_device(&p);
    else
      copy_to_device(&p, is_mixed);
  }
}

// A copy of other data reads one array and writes another. Only bytes that are unset may pass unseen.
static void copy_between_arrays(Addr from, Addr to, SizeT size) {
  struct block *b = block_at(to);
  if (b && b->kind == BLOCK_DEVICE && !b->section.size) b->to_host = (Word)(from - to);
  struct places source, target;
  for (SizeT done = 0; done < size; done += target.size) {
    places_find(&source, from + done, size - done);
    cell c = source.cells[source.own];
    if (status_of(c) != UNSET)
      access_check(&source, &(struct event){.device = source.own - 1, .access = running->calls});
    places_find(&target, to + done, source.size);
    if (!target.cells[target.own]) continue;
    check_waits(&target, target.own, True);
    cell arrived = in_nowait_region && !target.own ? ARRIVED : 0;
    Bool is_unset = status_of(c) == UNSET;
    site writer = is_unset ? writer_of(c) : running->calls;
    access_overwrite(&target, with_value(arrived, is_unset ? UNSET : CURRENT, writer));
  }
}

// The runtime writes a device's pointer or a Fortran descriptor from a buffer of its own.
static void attach(Addr on_device, SizeT size) {
  struct places p;
  for (SizeT done = 0; done < size; done += p.size) {
    places_find(&p, on_device + done, size - done);
    places_set(&p, p.own, with_value(p.cells[p.own] | IDEAL, CURRENT, running->calls));
    places_set(&p, 0, p.cells[0] & ~EXCLUSIVE);
  }
}

static Bool is_on_device(Addr address) { return (cells_run(address, &(SizeT){1}) & ON_DEVICE) != 0; }

// Returns how much of a memory routine's copy lies inside the allocation at one of its ends.
static SizeT check_bounds(Addr address, SizeT size, Bool writes) {
  const struct block *b = block_at(address);
  if (!is_on_device(address) && (!b || b->kind != BLOCK_DEVICE)) return memory_track((struct range){address, size});
  SizeT inside = !b ? size : holds(b->used, address) ? end_of(b->used) - address : 0;
  if (inside >= size) return size;
  note(&(struct event){SEEN_OUTSIDE, HOST, running->calls, .directive = b->made, .writes = writes,
                       .bytes = {address + inside, size - inside}, .section = b->used});
  return inside;
}

void on_copy(Addr from, Addr to, SizeT size, Bool of_construct) {
  tasks_guard_devices();
  const struct mapping *source = mapping_in((struct range){from, 1}), *target = mapping_in((struct range){to, 1});
  if (source && from - source->on_device.start == to - source->host.start) {
    size = MIN(size, end_of(source->on_device) - from);
    copy_mapped(from, size, True);
  } else if (target && to - target->on_device.start == from - target->host.start) {
    size = MIN(size, end_of(target->on_device) - to);
    copy_mapped(to, size, False);
  } else if (of_construct) {
    // Besides attaching, a construct copies firstprivate data, and arrays at the address of one that has ended.
    if (is_on_device(to)) attach(to, size);
    return;
  } else {
    SizeT readable = check_bounds(from, size, False), writable = check_bounds(to, size, True);
    size = MIN(readable, writable);
    copy_between_arrays(from, to, size);
  }
  if (in_nowait_region) tasks_mark_copy((struct range){from, size}, (struct range){to, size});
}
