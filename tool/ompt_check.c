// With OMPTEL_CHECK, keeps the shadows up to date, and records how the host's memory differs from
// them at each step of a mapping's life. internal/analysis/mistakes says which of that is a mistake.
// A pause stops the records, but not the shadows.
#include <errno.h>
#include <stdlib.h>

#include "free_shim.h"
#include "guard.h"
#include "names_shim.h"
#include "ompt_callbacks.h"
#include "ompt_shadow.h"
#include "ompt_unwind.h"

// Records are made under it too, so that the journal has the steps in their true order.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// A copy from a device whose data the host may not have yet.
static struct arrival {
  struct arrival *next;
  uint64_t owner; // the nowait task at whose end it has arrived, or else this_owner()
  struct shadow *shadow;
  memory part;
} *arrivals;

static uint64_t this_owner(void) { return (uint64_t)pthread_self() & ~TASK_NOWAIT; }

static memory overlap(memory a, memory b) {
  uintptr_t start = a.start > b.start ? a.start : b.start;
  uintptr_t a_end = a.start + a.size, b_end = b.start + b.size;
  return (memory){start, (a_end < b_end ? a_end : b_end) - start};
}

// One record.
struct step {
  int check;
  const struct map_item *item;
  memory part;
  struct difference changed;
  uint64_t unfilled, stack;
  bool written;
};

static void note(struct thread *t, const struct shadow *s, struct step step) {
  if (!t) return;
  if (step.changed.error) step.check = step.changed.error == EFAULT ? CHECK_GONE : CHECK_REFUSED;
  uint64_t variable = step.item && step.item->name ? site_of(step.item->name, ROLE_NAME) : 0;
  record(t, INSTANT,
         CONTENT_RECORD(.check = step.check, .device = s->device, .mapping = s->host.start, .host = step.part.start,
                        .bytes = step.part.size, .changed = step.changed.count, .first = step.changed.first,
                        .last = step.changed.last, .unfilled = step.unfilled, .readable = s->readable && s->on_device,
                        .variable = variable, .map_type = step.item ? item_map_type(step.item) : 0,
                        .written = step.written, .stack = step.stack));
}

// A device's shadow of a global is made when that device first needs it.
static struct shadow *find(struct thread *t, int device, memory host) {
  struct shadow *s = shadow_by_host(device, host);
  if (s) return s;
  struct shadow *initial = shadow_by_host(INITIAL_VALUES, host);
  if (!initial) return NULL;
  if (!initial->too_large) s = shadow_add(device, initial->host);
  if (s) {
    memcpy(s->bytes, initial->bytes, s->host.size);
    memcpy(s->states, initial->states, s->host.size);
    s->readable = is_host_plugin(device);
  }
  note(t, s ?: initial, (struct step){.check = s ? CHECK_GLOBAL : CHECK_NO_MEMORY, .part = initial->host});
  return s;
}

// Mappings

static void add_global(memory host, bool computed) {
  struct shadow *s = shadow_add(INITIAL_VALUES, host);
  if (s) {
    shadow_take(s, host, 0, computed ? BYTE_ARRIVING : BYTE_COPIED);
    return;
  }
  s = shadow_add(INITIAL_VALUES, (memory){host.start, 1});
  if (s) s->too_large = true;
}

static void remove_global(memory host) {
  for (int device = INITIAL_VALUES; device < shadow_devices; device++)
    for (struct shadow *s; (s = shadow_by_host(device, host));) shadow_remove(s);
}

static void on_global(const struct global *variable, enum global_event event) {
  if (event == GLOBAL_SHARES_MEMORY) return;
  struct guard g;
  guard_enter(&g, &lock);
  memory host = {variable->address, variable->size};
  if (event == GLOBAL_UNLOADED) {
    remove_global(host);
  } else {
    items_record_declared(variable);
    add_global(host, variable->computed);
  }
  guard_leave(&g);
}

// The end of the host's memory

// A mapping of a variable on this thread's stack, and the return address of the function that has it.
static THREAD_LOCAL struct on_stack {
  struct on_stack *next;
  struct shadow *shadow;
  const uintptr_t *slot;
  uintptr_t return_address;
} *stack_mappings;

static void watch_stack(struct shadow *s) {
  const uintptr_t *slot = return_slot_above(s->host.start);
  struct on_stack *entry = slot ? malloc(sizeof *entry) : NULL;
  if (!entry) return;
  *entry = (struct on_stack){stack_mappings, s, slot, *slot};
  stack_mappings = entry;
  s->users++;
}

// The mapping stays on the device. It is no longer checked, since whatever goes wrong with it has this one cause.
static void orphan(struct thread *t, struct shadow *s, int check, uint64_t stack) {
  if (!is_fortran_descriptor(s->bytes, s->host.size))
    note(t, s, (struct step){.check = check, .part = s->host, .stack = stack});
  shadow_remove(s);
}

// No event says that a function has returned, but its return address is then gone from the stack.
static void find_returns(struct thread *t) {
  for (struct on_stack **link = &stack_mappings, *entry; (entry = *link);) {
    bool is_mapped = shadow_by_host(entry->shadow->device, entry->shadow->host) == entry->shadow;
    bool has_returned = (const void *)entry->slot < __builtin_frame_address(0) || *entry->slot != entry->return_address;
    if (is_mapped && !has_returned) {
      link = &entry->next;
      continue;
    }
    if (is_mapped) orphan(t, entry->shadow, CHECK_RETURNED, 0);
    shadow_release(entry->shadow);
    *link = entry->next;
    free(entry);
  }
}

static struct shadow *shadow_on_any_device(memory host) {
  struct shadow *s = NULL;
  for (int device = 0; !s && device < shadow_devices; device++) s = shadow_by_host(device, host);
  return s;
}

// The recorder frees memory too, while it holds this lock or another. Most calls need no guard's system calls.
static void on_free(void *address, size_t size, const void *caller) {
  memory host = {ADDRESS(address), size};
  if (guard_is_entered()) return;
  pthread_mutex_lock(&lock);
  bool is_mapped = shadow_on_any_device(host);
  pthread_mutex_unlock(&lock);
  if (!is_mapped) return;
  struct guard g;
  guard_enter(&g, &lock);
  struct thread *t = is_paused() ? NULL : thread_for(false);
  uint64_t stack = t ? stack_number(t, caller, ROLE_CALL) : 0;
  for (struct shadow *s; (s = shadow_on_any_device(host));) orphan(t, s, CHECK_FREED, stack);
  guard_leave(&g);
}

void check_init(void) {
  if (omptel_watch_globals) omptel_watch_globals(on_global);
  if (omptel_watch_free) omptel_watch_free(on_free);
}

static void add_mapping(struct thread *t, int device, memory host, uintptr_t allocation, uintptr_t padding,
                        const struct map_item *item) {
  struct shadow *s = shadow_add(device, host);
  if (!s) {
    note(t, &(struct shadow){.device = device, .host = host}, (struct step){.check = CHECK_NO_MEMORY, .part = host});
    return;
  }
  shadow_place(s, allocation + padding);
  watch_stack(s);
  if (item) items_record_if_global(t, item);
  s->padding = padding;
  s->readable = is_host_plugin(device);
  s->scratch = !item || !(item->type & MAP_FROM);
  int error = shadow_take(s, host, 0, 0);
  const struct map_item *named = item ? omptel_item_of((void *)host.start, host.size) : NULL;
  note(t, s, (struct step){.check = CHECK_MAPPED, .item = named, .part = host});
  if (error) note(t, s, (struct step){.part = host, .changed.error = error});
}

static struct shadow *allocated_at(int device, uintptr_t allocation) {
  struct shadow *s = NULL;
  for (uintptr_t padding = 0; !s && padding < MOST_PADDING; padding++)
    s = shadow_by_device(device, (memory){allocation + padding, 1});
  return s && s->on_device - s->padding == allocation ? s : NULL;
}

static void remove_mapping(struct thread *t, struct shadow *s) {
  if (!s) return;
  note(t, s, (struct step){.check = CHECK_UNMAPPED, .part = s->host});
  shadow_remove(s);
}

// Copies

static void copy_to_device(struct thread *t, struct shadow *s, memory part) {
  struct difference carried = shadow_host_changes(s, part, 0, BYTE_ARRIVING, 0);
  // An arrival of this shadow's takes the bytes again.
  shadow_take(s, part, s->users > 1 ? BYTE_ARRIVING : 0, BYTE_COPIED);
  note(t, s, (struct step){.check = CHECK_TO_DEVICE, .part = part, .changed = carried});
}

// Until the data has arrived, the shadow has the bytes that it will overwrite.
static void copy_from_device(struct thread *t, struct shadow *s, memory part, bool in_region) {
  struct difference written = shadow_host_changes(s, part, 0, BYTE_ARRIVING | BYTE_FOREIGN, BYTE_WRITTEN);
  shadow_take(s, part, BYTE_WRITTEN, BYTE_ARRIVING);
  for (int device = INITIAL_VALUES; device < shadow_devices; device++) {
    struct shadow *other = device == s->device ? NULL : shadow_by_host(device, part);
    if (other) shadow_mark(other, overlap(other->host, part), BYTE_FOREIGN);
  }
  note(t, s, (struct step){.check = CHECK_FROM_DEVICE, .part = part, .changed = written});
  uint64_t task = s->readable ? 0 : current_task();
  bool deferred = task & TASK_NOWAIT;
  bool awaited = s->readable || (deferred ? task != TASK_NOWAIT : in_region);
  struct arrival *a = awaited ? malloc(sizeof *a) : NULL;
  if (!a) return note(t, s, (struct step){.check = awaited ? CHECK_NO_MEMORY : CHECK_UNAWAITED, .part = part});
  *a = (struct arrival){arrivals, deferred ? task : this_owner(), s, part};
  arrivals = a;
  s->users++;
}

static void settle(struct thread *t, uint64_t owner) {
  for (struct arrival **link = &arrivals, *a; (a = *link);) {
    if (a->owner != owner) {
      link = &a->next;
      continue;
    }
    struct difference lost = shadow_host_changes(a->shadow, a->part, BYTE_WRITTEN, 0, 0);
    note(t, a->shadow, (struct step){.check = CHECK_ARRIVED, .part = a->part, .changed = lost});
    shadow_take(a->shadow, a->part, 0, BYTE_COPIED);
    shadow_release(a->shadow);
    *link = a->next;
    free(a);
  }
}

// Nothing is known of bytes that the program may have written on the device in its own way.
static void lose_track(struct thread *t, struct shadow *s, memory part) {
  shadow_take(s, part, BYTE_ARRIVING, 0);
  note(t, s, (struct step){.check = CHECK_BYPASSED, .part = part});
}

// host is 0 if the other side is a device too.
static void copy(struct thread *t, int device, memory on_device, uintptr_t host, bool inbound, bool in_region) {
  struct shadow *s = shadow_by_device(device, on_device);
  if (!s && host && in_region) { // the first copy of a global tells where the device has it
    s = find(t, device, (memory){host, on_device.size});
    if (!s) return;
    const struct map_item *item = omptel_item_of((void *)host, on_device.size);
    if (s->on_device || (item && item->type & MAP_PRIVATE)) return;
    shadow_place(s, on_device.start - (host - s->host.start));
  }
  if (!s || !s->on_device) return;
  uintptr_t shift = s->host.start - s->on_device;
  memory part = overlap(s->host, (memory){on_device.start + shift, on_device.size});
  bool is_mapped_memory = host == on_device.start + shift;
  if (is_mapped_memory && inbound)
    copy_from_device(t, s, part, in_region);
  else if (is_mapped_memory)
    copy_to_device(t, s, part);
  else if (inbound)
    note(t, s, (struct step){.check = CHECK_FETCHED, .part = part});
  else if (in_region)
    shadow_mark(s, part, BYTE_RUNTIMES);
  else
    lose_track(t, s, part);
}

void check_data_op(struct thread *t, int endpoint, bool in_region, int optype, void *src, int src_device, void *dest,
                   int dest_device, size_t bytes) {
  if (!omptel_item_at) return;
  struct guard g;
  guard_enter(&g, &lock);
  memory from = {ADDRESS(src), bytes}, to = {ADDRESS(dest), bytes};
  if (endpoint == OMPT_END) {
    bool allocated = optype == OMPT_OP_ALLOC && in_region && dest;
    const struct map_item *item = allocated ? item_of_allocation(from.start, bytes) : NULL;
    if (item) add_mapping(t, dest_device, (memory){item->start, item->size}, to.start, bytes - item->size, item);
    if (is_host_plugin(src_device)) settle(t, this_owner());
  } else if (optype == OMPT_OP_DELETE) {
    remove_mapping(t, allocated_at(src_device, from.start));
  } else if (optype == OMPT_OP_ASSOCIATE && bytes && src != dest) {
    add_mapping(t, dest_device, from, to.start, 0, NULL);
  } else if (optype == OMPT_OP_DISASSOCIATE) {
    remove_mapping(t, shadow_by_host(dest_device, (memory){from.start, 1}));
  } else if (bytes && (is_copy(optype) || optype == OMPT_OP_MEMSET)) {
    bool from_device = is_device(src_device), to_device = is_device(dest_device);
    if (from_device && is_copy(optype)) copy(t, src_device, from, to_device ? 0 : to.start, true, in_region);
    if (to_device) copy(t, dest_device, to, from_device ? 0 : from.start, false, in_region);
  }
  guard_leave(&g);
}

void check_task_ended(uint64_t task) {
  struct guard g;
  guard_enter(&g, &lock);
  if (arrivals) settle(thread_for(false), task);
  guard_leave(&g);
}

// Constructs

static void look(struct thread *t, struct shadow *s, memory part, int check, const struct map_item *item) {
  struct step step = {.check = check, .item = item, .part = part};
  if (item->type & MAP_RETURN_PARAM && check == CHECK_EXITED) {
    if (!s->readable) lose_track(t, s, s->host);
    return note(t, s, (struct step){.check = CHECK_FETCHED, .part = s->host});
  }
  if (check == CHECK_GIVEN) {
    // What the host did before, as by clearing a new array, was not meant for the device.
    if (s->scratch && shadow_count(s, s->host, BYTE_COPIED | BYTE_ARRIVING) == s->host.size)
      shadow_take(s, s->host, 0, 0);
    s->scratch = false;
    step.changed = shadow_host_changes(s, part, BYTE_COPIED, BYTE_ARRIVING, 0);
    if (item->type & MAP_TO && !(item->type & MAP_IMPLICIT))
      step.unfilled = shadow_count(s, part, BYTE_COPIED | BYTE_RUNTIMES | BYTE_ARRIVING);
    step.written = step.changed.count && s->readable && s->on_device && shadow_device_changes(s, s->host).count;
  } else {
    if (!(item->type & (check == CHECK_ENTERED ? MAP_TO : MAP_FROM))) return;
    if (!shadow_count(s, part, BYTE_RUNTIMES | BYTE_ARRIVING)) return;
    step.unfilled = shadow_count(s, part, BYTE_COPIED | BYTE_RUNTIMES | BYTE_ARRIVING);
    if (check == CHECK_ENTERED) step.changed = shadow_host_changes(s, part, 0, BYTE_ARRIVING, 0);
    if (check == CHECK_EXITED && s->readable && s->on_device) step.changed = shadow_device_changes(s, part);
  }
  note(t, s, step);
}

// Looks at each shadow in the range, by calling itself for what lies before and after one.
static void look_in(struct thread *t, int device, memory range, int check, const struct map_item *item) {
  struct shadow *s = range.size ? find(t, device, range) : NULL;
  if (!s) return;
  memory part = overlap(s->host, range);
  uintptr_t part_end = part.start + part.size;
  look_in(t, device, (memory){range.start, part.start - range.start}, check, item);
  look(t, s, part, check, item);
  look_in(t, device, (memory){part_end, range.start + range.size - part_end}, check, item);
}

// A structure's item without a direction only spans the members that follow it.
static bool only_spans_members(const struct map_item *item, const struct map_item *next) {
  return item->size && !(item->type & (MAP_TO | MAP_FROM | MAP_RETURN_PARAM)) && next && next->type & MAP_MEMBER_OF;
}

static void look_at_items(struct thread *t, int device, int check) {
  const struct map_item *item;
  for (size_t i = 0; (item = omptel_item_at(i)); i++) {
    if (item->type & (MAP_PRIVATE | MAP_STRIDED) || only_spans_members(item, omptel_item_at(i + 1))) continue;
    memory range = {item->start, item->size};
    // A pointer stands for the rest of the mapping that it points into.
    bool is_pointer = !range.size && (check == CHECK_GIVEN || item->type & MAP_RETURN_PARAM);
    struct shadow *s = is_pointer ? find(t, device, (memory){range.start, 1}) : NULL;
    if (s) range.size = s->host.start + s->host.size - range.start;
    look_in(t, device, range, check, item);
  }
}

// The submit callback does not say which device.
static THREAD_LOCAL int region_device;

void check_region(struct thread *t, int endpoint, int kind, int device) {
  if (!omptel_item_at) return;
  region_device = device;
  if (endpoint != OMPT_END && !stack_mappings) return;
  struct guard g;
  guard_enter(&g, &lock);
  if (endpoint != OMPT_END) {
    find_returns(t);
    return guard_leave(&g);
  }
  settle(t, this_owner());
  int plain = kind >= OMPT_TARGET_NOWAIT ? kind - OMPT_TARGET_NOWAIT + 1 : kind;
  if (plain == OMPT_ENTER_DATA) look_at_items(t, device, CHECK_ENTERED);
  if (plain == OMPT_EXIT_DATA) look_at_items(t, device, CHECK_EXITED);
  guard_leave(&g);
}

void check_kernel(struct thread *t) {
  if (!omptel_item_at) return;
  struct guard g;
  guard_enter(&g, &lock);
  look_at_items(t, region_device, CHECK_GIVEN);
  guard_leave(&g);
}

// If another thread was changing the table, the child goes without the parent's shadows.
void check_after_fork(void) {
  if (pthread_mutex_trylock(&lock)) {
    shadows_forget();
    arrivals = NULL;
  }
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
