// Under the observer, tells it what the runtime does, and lends it a slot of the journal.
// Each callback here takes the place of the usual one, and calls that too. A pause hides nothing from the observer.
#include <dlfcn.h>
#include <link.h>

#include "guard.h"
#include "observer_requests.h"
#include "ompt_callbacks.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards these two
static struct thread *writer;
static unsigned long long loads_seen;

// The journal

static void lend_slot(void) {
  OBSERVE(LEND_SLOT, ADDRESS(writer->slot), writer->number, writer->sequence, clock_origin);
}

static void empty_slot(bool all) {
  while (writer && OBSERVE(TAKE_SLOT, all) && thread_make_room(writer, 0)) lend_slot();
}

struct code_search {
  struct extent code, module;
  unsigned long long loads;
};

static int find_new_code(struct dl_phdr_info *module, size_t size UNUSED, void *data) {
  struct code_search *s = data;
  s->loads = module->dlpi_adds;
  if (s->loads == loads_seen) return true;
  s->module = (struct extent){0, 0};
  for (const Elf64_Phdr *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++) {
    uintptr_t start = module->dlpi_addr + p->p_vaddr;
    if (p->p_type != PT_LOAD) continue;
    s->module.start = s->module.start ?: start;
    s->module.size = start + p->p_memsz - s->module.start;
    if (p->p_flags & PF_X && OBSERVE(IS_NEW_CODE, start)) s->code = (struct extent){start, p->p_memsz};
  }
  return s->code.size != 0;
}

// The observer writes site numbers, so each module's code gets a range of them beforehand.
static void number_new_code(void) {
  for (;;) {
    struct code_search s = {0};
    dl_iterate_phdr(find_new_code, &s);
    bool is_image;
    uint64_t first = s.code.size ? sites_number_code((const void *)s.code.start, s.code.size, &is_image) : 0;
    if (!first) {
      loads_seen = s.loads;
      return;
    }
    OBSERVE(CODE, s.code.start, s.code.size, first, is_image);
    if (!is_image) OBSERVE(MODULE, s.module.start, s.module.size);
  }
}

static void keep_up(bool all) {
  struct guard g;
  guard_enter(&g, &lock);
  if (recorder_is_open()) number_new_code();
  if (!writer && (writer = recorder_add_writer())) lend_slot();
  empty_slot(all);
  guard_leave(&g);
}

void accesses_close(void) {
  keep_up(true);
  OBSERVE(LEND_SLOT, 0);
}

void accesses_after_fork(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  writer = NULL;
  loads_seen = 0;
}

// Images and their variables

static void on_global(const struct global *variable, enum global_event event) {
  if (event == GLOBAL_SHARES_MEMORY) OBSERVE(SHARED_MEMORY, 0);
  if (event != GLOBAL_LOADED) return;
  items_record_declared(variable);
  OBSERVE(DECLARE, variable->address, variable->size);
}

static void on_image(int device, const char *path, const void *origin) {
  if (!path) return;
  keep_up(false);
  void *image = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  struct global variable;
  for (size_t i = 0; image && omptel_image_global(origin, i, &variable); i++) {
    uintptr_t on_device = ADDRESS(dlsym(image, variable.symbol));
    if (on_device && on_device != variable.address)
      OBSERVE(MAP_DECLARED, (uintptr_t)device, variable.address, on_device, variable.size, variable.computed);
  }
  if (image) dlclose(image);
}

void accesses_init(void) {
  omptel_watch_globals(on_global);
  on_image_loaded = on_image;
  keep_up(false);
}

// Regions and operations

static bool is_observed(int device) {
  if (is_device(device) && !is_host_plugin(device)) OBSERVE(GPU, 0);
  return is_host_plugin(device);
}

static void observe_target(int kind, int endpoint, int device, tool_data *task, tool_data *target_task,
                           tool_data *target, const void *code) {
  OBSERVE(CONSTRUCT, 0);
  on_target_emi(kind, endpoint, device, task, target_task, target, code);
  keep_up(false);
  if (endpoint != OMPT_BEGIN || !is_observed(device)) return;
  // The runtime may abort before it maps a section that is too long. One that is unmapped may have been freed.
  bool unmaps = kind == OMPT_EXIT_DATA || kind == OMPT_EXIT_DATA + OMPT_TARGET_NOWAIT - 1;
  const struct map_item *item;
  for (size_t i = 0; (item = omptel_item_at(i)); i++) {
    if (!item->start || !item->size || item->type & MAP_STRIDED || unmaps) continue;
    OBSERVE(SECTION, item->start, item->size);
    if (item->type & MAP_PRIVATE && item->type & MAP_TO) OBSERVE(FIRSTPRIVATE, item->start, item->size);
  }
}

static void observe_allocation(int endpoint, bool in_region, uintptr_t host, uintptr_t allocation, int device,
                               size_t bytes) {
  if (endpoint == OMPT_BEGIN) return (void)OBSERVE(DEVICE_ALLOCATING, host, bytes);
  OBSERVE(DEVICE_ALLOCATED, allocation, bytes);
  const struct map_item *item = in_region && allocation ? item_of_allocation(host, bytes) : NULL;
  if (!item) return;
  items_record_if_global(is_paused() ? NULL : thread_for(true), item);
  OBSERVE(MAP, (uintptr_t)device, host, allocation + bytes - item->size, item->size);
}

static void observe_data_op(int endpoint, tool_data *target_task, tool_data *target, uint64_t *id, int optype,
                            void *src, int src_device, void *dest, int dest_device, size_t bytes, const void *code) {
  bool in_region = value_of(target);
  on_data_op_emi(endpoint, target_task, target, id, optype, src, src_device, dest, dest_device, bytes, code);
  if (!in_region && endpoint == OMPT_BEGIN) {
    OBSERVE(CONSTRUCT, 0);
    keep_up(false);
  }
  bool from_observed = is_observed(src_device), to_observed = is_observed(dest_device);
  if (!from_observed && !to_observed) return;
  if (optype == OMPT_OP_ALLOC && (in_region || !allocates_shared_memory(code)))
    observe_allocation(endpoint, in_region, ADDRESS(src), ADDRESS(dest), dest_device, bytes);
  if (optype == OMPT_OP_DELETE && endpoint == OMPT_BEGIN) OBSERVE(DEVICE_FREEING, ADDRESS(src));
  if (is_copy(optype) && endpoint == OMPT_BEGIN) OBSERVE(COPY, ADDRESS(src), ADDRESS(dest), bytes, in_region);
}

static void observe_submit(int endpoint, tool_data *target, uint64_t *id, unsigned teams) {
  on_submit_emi(endpoint, target, id, teams);
  if (endpoint == OMPT_BEGIN) OBSERVE(KERNEL, 0);
}

// Tasks

static void observe_task_create(tool_data *parent, const task_frame *frame, tool_data *task, int flags,
                                int has_dependences, const void *code) {
  on_task_create(parent, frame, task, flags, has_dependences, omptel_task_maker(code));
  OBSERVE(TASK_CREATE, ADDRESS(task), (unsigned)flags | (flags & target_task_flags ? OMPT_TASK_TARGET : 0));
}

static void observe_dependences(tool_data *task, const dependence *list, int count) {
  on_dependences(task, list, count);
  for (const dependence *d = list; d < list + count; d++)
    if (d->type != OMPT_DEPEND_SOURCE && d->type != OMPT_DEPEND_SINK)
      OBSERVE(DEPEND, ADDRESS(task), d->variable.value, (uintptr_t)d->type);
}

static void observe_task_schedule(tool_data *prior, int status, tool_data *next) {
  on_task_schedule(prior, status, next);
  OBSERVE(SWITCH, ADDRESS(prior), (uintptr_t)status, ADDRESS(next));
}

static void observe_parallel_begin(tool_data *task, const task_frame *frame, tool_data *parallel, unsigned requested,
                                   int flags, const void *code) {
  on_parallel_begin(task, frame, parallel, requested, flags, code);
  OBSERVE(TEAM, OMPT_BEGIN, ADDRESS(task));
}

static void observe_parallel_end(tool_data *parallel, tool_data *task, int flags, const void *code) {
  on_parallel_end(parallel, task, flags, code);
  OBSERVE(TEAM, OMPT_END, ADDRESS(task));
}

static void observe_implicit_task(int endpoint, tool_data *parallel, tool_data *task, unsigned threads, unsigned index,
                                  int flags) {
  on_implicit_task(endpoint, parallel, task, threads, index, flags);
  bool is_worker = endpoint == OMPT_BEGIN && index && threads > 1;
  OBSERVE(IMPLICIT, (uintptr_t)endpoint, is_worker ? ADDRESS(parent_task()) ?: 1 : 0);
}

static void observe_sync_region(int kind, int endpoint, tool_data *parallel, tool_data *task, const void *code) {
  on_sync_region(kind, endpoint, parallel, task, code);
  OBSERVE(SYNC, (uintptr_t)endpoint, (uintptr_t)kind);
}

entry_point accesses_callback(int event) {
  switch (event) {
  case OMPT_TARGET_EMI: return (entry_point)observe_target;
  case OMPT_DATA_OP_EMI: return (entry_point)observe_data_op;
  case OMPT_SUBMIT_EMI: return (entry_point)observe_submit;
  case OMPT_TASK_CREATE: return (entry_point)observe_task_create;
  case OMPT_DEPENDENCES: return (entry_point)observe_dependences;
  case OMPT_TASK_SCHEDULE: return (entry_point)observe_task_schedule;
  case OMPT_PARALLEL_BEGIN: return (entry_point)observe_parallel_begin;
  case OMPT_PARALLEL_END: return (entry_point)observe_parallel_end;
  case OMPT_IMPLICIT_TASK: return (entry_point)observe_implicit_task;
  case OMPT_SYNC_REGION: return (entry_point)observe_sync_region;
  default: return NULL;
  }
}
