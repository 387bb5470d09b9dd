// Knows whose each piece of memory is, which arrays have been mapped, and when their memory ends.
#include "observer.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_vki.h>

#include "../observer_requests.h"
#include "../ompt_quirks.h"

static range_set blocks, arrays, modules;

// Arrays. A heap block is one, and otherwise each stretch that is mapped for the first time.

// Pages remember arrays, so their memory stays an array's.
static struct spare_array {
  struct array array;
  struct spare_array *next;
} *spare_arrays;

struct array *array_at(Addr address) {
  struct page *page = page_at(address);
  if (page && page->array && holds(page->array->range, address)) return page->array;
  struct array *array = ranges_find(&arrays, address, 1);
  if (page && array) page->array = array;
  return array;
}

Addr array_first_in(struct range range) {
  Addr first = end_of(range);
  for (const struct array *a; (a = ranges_find(&arrays, range.start, first - range.start));)
    first = MAX(a->range.start, range.start);
  return first;
}

static void record_array(const struct array *array, int endpoint) {
  site freed = array->made ? running->calls : 0;
  journal_put(endpoint, ARRAY_RECORD(.host = array->range.start, .bytes = array->range.size),
              (site[MOST_STACKS]){endpoint == OMPT_BEGIN ? array->made : freed}, False);
}

static void new_array(struct range range, site made) {
  struct spare_array *spare = spare_arrays ?: NEW(struct spare_array);
  spare_arrays = spare->next;
  spare->array = (struct array){range, made};
  ranges_add(&arrays, &spare->array.range, &spare->array);
  thread_track_stack(range);
  if (made) record_array(&spare->array, OMPT_BEGIN);
  if (follows)
    journal_put(INSTANT,
                ACCESS_RECORD(.what = SEEN_FIRST_MAPPED, .first = range.start, .times = constructs,
                              .array = range.start, .array_bytes = range.size),
                (site[MOST_STACKS]){running->calls}, False);
}

void array_add(struct range range) {
  const struct block *b = block_at(range.start);
  if (b && b->kind == BLOCK_HOST && !ranges_find(&arrays, b->used.start, b->used.size)) new_array(b->used, b->made);
  for (Addr at = range.start; at < end_of(range); at = end_of(array_at(at)->range)) {
    Addr next = array_first_in((struct range){at, end_of(range) - at});
    if (next > at) new_array((struct range){at, next - at}, 0);
  }
}

// Tells the journal of a forked child what it has inherited.
void arrays_record(void) {
  if (!arrays.tree) return;
  VG_(initIterFM)(arrays.tree);
  for (UWord array; VG_(nextIterFM)(arrays.tree, NULL, &array);)
    if (((struct array *)array)->made) record_array((struct array *)array, OMPT_BEGIN);
  VG_(doneIterFM)(arrays.tree);
}

static void end_array(struct array *array) {
  record_array(array, OMPT_END);
  tasks_forget(array->range);
  cells_clear(array->range.start, array->range.size);
  ranges_remove(&arrays, &array->range);
  struct spare_array *spare = (struct spare_array *)array;
  *spare = (struct spare_array){.next = spare_arrays};
  spare_arrays = spare;
}

void memory_ends(struct range range, UInt how, site access) {
  if (!ranges_find(&arrays, range.start, range.size)) return;
  for (Int device = 0; device < DEVICES; device++) {
    for (struct mapping *m; (m = mapping_of_host(device, range));) {
      if (how && !is_fortran_descriptor((const uint8_t *)m->on_device.start, m->host.size))
        note(&(struct event){how, device, access, .directive = m->made, .bytes = m->host, .section = m->host});
      mapping_orphan(m);
    }
  }
  // All needs come before any end, since to Go several of these may be one array.
  const struct array *straddling = array_at(range.start);
  Addr start = straddling ? straddling->range.start : range.start;
  notes_end_array((struct range){start, end_of(range) - start});
  for (struct array *array; (array = ranges_find(&arrays, range.start, range.size));) end_array(array);
}

// The heap

struct block *block_at(Addr address) { return ranges_find(&blocks, address, 1); }

static void remove_block(struct block *b) {
  ranges_remove(&blocks, &b->whole);
  VG_(free)(b);
}

void memory_reused(struct range range) {
  for (struct block *b; (b = ranges_find(&blocks, range.start, range.size));) remove_block(b);
}

static struct block *add_block(struct range whole, struct range used, int kind) {
  memory_reused(whole);
  struct block *b = NEW(struct block);
  *b = (struct block){whole, used, kind, .made = running->calls};
  ranges_add(&blocks, &b->whole, b);
  cells_clear(used.start, used.size);
  return b;
}

// A device's block gets room for the rest of the host's allocation and some more, so that a kernel which goes
// outside its section meets nothing else. Memory that is never touched costs nothing.
static void choose_room(struct allocation *a, SizeT alignment) {
  enum { LEAST = 128, MOST_MARGIN = 1 << 20, MOST = 256 << 20 };
  SizeT margin = MIN(MAX(a->bytes, LEAST), MOST_MARGIN), before = 0, after = 0;
  const struct block *b = a->for_device.start ? block_at(a->for_device.start) : NULL;
  if (b && b->kind == BLOCK_HOST) {
    before = a->for_device.start - b->used.start;
    after = end_of(b->used) - MIN(end_of(b->used), a->for_device.start + a->bytes);
  }
  a->before = VG_ROUNDUP(MIN(before, MOST) + margin, MAX(alignment, 64));
  a->after = MIN(after, MOST) + margin;
}

SizeT heap_allocating(SizeT bytes, SizeT alignment) {
  struct allocation *a = &running->allocation;
  if (a->depth++) return 0;
  a->mode = mode;
  a->bytes = bytes;
  a->before = a->after = 0;
  if (bytes && bytes == a->for_device.size) choose_room(a, alignment);
  return a->before + a->after;
}

// A kernel that prints uses the C library's own buffers, whoever made it allocate them.
static Bool is_in_libc(Addr caller) {
  const NSegment *segment = VG_(am_find_nsegment)(caller);
  const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
  return path && (VG_(strstr)(path, "/libc.so") || VG_(strstr)(path, "/libc-"));
}

Addr heap_allocated(Addr address, Bool zeroed, Addr caller) {
  struct allocation *a = &running->allocation;
  if (--a->depth) return address;
  mode = a->mode; // an allocator of the program's has changed it
  if (!address || !a->bytes) return address;
  Bool is_hosts = !(mode & (FOR_DEVICE | FOR_RUNTIME | FOR_MPI)) && !is_in_libc(caller);
  struct range whole = {address, a->before + a->bytes + a->after}, used = {address + a->before, a->bytes};
  add_block(whole, used, is_hosts ? BLOCK_HOST : BLOCK_OTHER)->zeroed = zeroed;
  if (a->before) a->for_device.size = 0;
  return used.start;
}

// A device's blocks are held back for a while, so that a kernel which still has a pointer to one is caught.
// They take at most as much as the devices had at their peak.
enum { MOST_HELD = 64, LEAST_HELD_BYTES = 256 << 10 };
static Addr held[MOST_HELD + 1];
static SizeT held_count, held_bytes, device_bytes, peak_device_bytes;

static Bool holds_too_much(void) {
  return held_count > MOST_HELD || held_bytes > MAX(peak_device_bytes, LEAST_HELD_BYTES);
}

Addr heap_freeing(Addr address) {
  struct block *b = block_at(address);
  if (address && (!b || b->used.start != address)) return address;
  if (b && b->kind == BLOCK_FREED) {
    held[held_count++] = address;
    held_bytes += b->used.size;
    b = NULL;
  }
  if (!b && !holds_too_much()) return 0;
  if (!b) {
    b = block_at(held[0]);
    held_bytes -= b->used.size;
    VG_(memmove)(held, held + 1, --held_count * sizeof *held);
  }
  Addr allocated = b->whole.start;
  memory_ends(b->used, SEEN_FREED, running->calls);
  remove_block(b);
  return allocated | (holds_too_much() ? FREE_MORE : 0);
}

void heap_mmapped(struct range range) {
  if (!running->allocation.depth && !(mode & (FOR_DEVICE | FOR_RUNTIME | FOR_MPI))) add_block(range, range, BLOCK_HOST);
}

void memory_unmapped(struct range range) {
  // A library that is closed takes its declare target variables along.
  const struct block *b = block_at(range.start);
  memory_ends(range, b ? SEEN_FREED : 0, running->calls);
  for (struct mapping *m; (m = mapping_in(range));) {
    struct range on_device = m->on_device;
    mapping_orphan(m);
    cells_clear(on_device.start, on_device.size);
  }
  for (struct range *module; (module = ranges_find(&modules, range.start, range.size));) {
    ranges_remove(&modules, module);
    VG_(free)(module);
  }
  memory_reused(range);
}

void device_allocated(struct range range) {
  running->allocation.for_device.size = 0;
  if (!range.start || !range.size) return;
  struct block *b = block_at(range.start);
  if (!b || b->used.start != range.start) b = add_block(range, range, BLOCK_DEVICE);
  b->kind = BLOCK_DEVICE;
  device_bytes += b->used.size;
  peak_device_bytes = MAX(peak_device_bytes, device_bytes);
  cells_set(range.start, range.size, with_value(ON_DEVICE, UNSET, site_pair(0, running->calls)));
}

void device_freeing(Addr address) {
  struct block *b = block_at(address);
  if (!b || b->kind != BLOCK_DEVICE) return;
  for (struct mapping *m; (m = mapping_in(b->used));) mapping_remove(m);
  tasks_forget(b->used);
  notes_end_array(b->whole);
  cells_clear(b->used.start, b->used.size);
  device_bytes -= b->used.size;
  b->kind = BLOCK_FREED;
  b->made = running->calls;
}

// The host's memory

void memory_add_module(struct range range) {
  if (ranges_find(&modules, range.start, range.size)) return;
  struct range *module = NEW(struct range);
  *module = range;
  ranges_add(&modules, module, module);
}

Bool is_hosts_own(Addr address, enum code by) {
  const struct thread *t = thread_of_stack(address);
  if (t) return address >= thread_host_frames(t);
  const struct block *b = block_at(address);
  return b ? b->kind == BLOCK_HOST : by == CODE_IMAGE && ranges_find(&modules, address, 1);
}

static SizeT within_allocation(struct range range) {
  const struct block *b = block_at(range.start);
  const struct thread *t = thread_of_stack(range.start);
  const struct frame *call = t ? thread_frame_above(t, range.start) : NULL;
  Addr end = call ? call->sp : t ? end_of(t->stack) : b && b->kind != BLOCK_FREED ? end_of(b->used) : end_of(range);
  SizeT size = MIN(range.size, end - MIN(end, range.start));
  if (b || t) return size;
  while (size && !VG_(am_is_valid_for_client)(range.start, size, VKI_PROT_READ))
    size = size > PAGE ? VG_PGROUNDDN(range.start + size / 2) - range.start : 0;
  return size;
}

static SizeT check_section(struct range range) {
  SizeT size = within_allocation(range);
  if (size == range.size) return size;
  array_add((struct range){range.start, size});
  note(&(struct event){SEEN_TOO_LONG, HOST, running->calls, .directive = running->calls, .section = range,
                       .bytes = {range.start + size, range.size - size}});
  return size;
}

// Go takes whatever a clause names for an array, and must be told when that ends.
void memory_name_section(struct range range) {
  range.size = check_section(range);
  if (is_hosts_own(range.start, CODE_PROGRAM)) array_add(range);
}

// The bytes of an array that the last writer of an address's line has written. They may be none.
static struct range last_written(Addr address, struct range array, site owner, site *writer) {
  const struct page *page = page_at(address);
  if (!page || !page->last_writes) return (struct range){0, 0};
  struct last_write w = page->last_writes[address % PAGE / LINE];
  struct range written = {address - address % LINE + w.first, w.last + 1u - w.first};
  if (!w.writer || !overlap(written, array) || !site_descends_from(w.writer, owner)) return (struct range){0, 0};
  *writer = w.writer;
  return written;
}

// Finds who wrote bytes that have no cells yet, or 0, and cuts their size to those that it holds for.
// In a long array any write nearby will do. A short one may be a structure, whose members have writers of their own.
static site first_writer(Addr address, SizeT *size, struct range array, site owner, site zeroed_by) {
  if (!page_at(address) || !page_at(address)->last_writes) return zeroed_by;
  *size = MIN(*size, LINE - address % LINE);
  site writer = zeroed_by;
  struct range written = last_written(address, array, owner, &writer);
  if (array.size > 4 * LINE) {
    // At its ends an array shares a line with its neighbours, which may have written last.
    if (!written.size && address - array.start < LINE) last_written(address + LINE, array, owner, &writer);
    if (!written.size && end_of(array) - address <= LINE) last_written(address - LINE, array, owner, &writer);
    return writer;
  }
  if (!written.size || address >= end_of(written)) return written.size ? 0 : writer;
  *size = MIN(*size, (address < written.start ? written.start : end_of(written)) - address);
  return address < written.start ? 0 : writer;
}

SizeT memory_track(struct range range) {
  range.size = check_section(range);
  array_add(range);
  const struct block *b = block_at(range.start);
  // On a stack, an earlier function may have written there.
  const struct thread *t = thread_of_stack(range.start);
  const struct frame *call = t ? thread_frame_above(t, range.start) : NULL;
  site owner = !call ? 0 : call + 1 < t->frames + t->depth ? call[1].calls : t->calls;
  for (SizeT size, done = 0; done < range.size; done += size) {
    Addr at = range.start + done;
    size = range.size - done;
    if (cells_run(at, &size)) continue;
    site writer = first_writer(at, &size, b ? b->used : range, owner, b && b->zeroed ? b->made : 0);
    if (follows && writer) note(&(struct event){SEEN_HOST_WRITE, HOST, writer, .bytes = {at, size}});
    cells_set(at, size, with_value(IDEAL, CURRENT, writer) | EXCLUSIVE);
  }
  return range.size;
}
