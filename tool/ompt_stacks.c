// Gives the stacks of regions, target tasks and memory routines their numbers, and records
// what each number stands for. A stack has only the program's frames, and says if it is cut.
#include <errno.h>
#include <stdlib.h>

#include "ompt_callbacks.h"
#include "ompt_stack_cache.h"
#include "ompt_unwind.h"

// A stack is recorded again after this many of its thread's chunks, in case one is damaged,
// and in each period of a ring.
enum { CHUNKS_BETWEEN_REPEATS = 16, MAX_ORIGINS = 1 << 14 };

// A worker thread's own stack ends at its parallel region. An origin numbers the stack that
// began that region, which completes it. A thread that is no worker has the origin 0.
//
// The walk of any thread may end at its innermost parallel region too, as where libomp's call of the body has an
// empty unwind table, on arm64. So a thread also keeps the origin of that team, and of those around it.
enum { ORIGIN_UNKNOWN = 1, MOST_NESTED = 8 };
static THREAD_LOCAL struct origins these_origins;
static THREAD_LOCAL uint16_t outer_teams[MOST_NESTED];
static THREAD_LOCAL unsigned teams_begun;

// An entry never changes, and a worker reads it only after it has loaded its number from teams.
static const struct calls *origins[MAX_ORIGINS];
static size_t last_origin = ORIGIN_UNKNOWN; // only hands out numbers, and orders no other memory

static uint16_t make_origin(struct thread *t, const void *code) {
  struct stack *stack = stack_cache_find(&t->stacks, code, these_origins);
  if (!stack) return ORIGIN_UNKNOWN;
  if (UNLIKELY(!stack->as_origin)) {
    int saved_errno = errno;
    size_t origin = __atomic_add_fetch(&last_origin, 1, __ATOMIC_RELAXED);
    size_t bytes = sizeof *stack->calls + stack->calls->count * sizeof *stack->calls->code;
    void *copy = origin < MAX_ORIGINS ? malloc(bytes) : NULL;
    if (copy) origins[origin] = memcpy(copy, stack->calls, bytes);
    stack->as_origin = copy ? (uint16_t)origin : ORIGIN_UNKNOWN;
    errno = saved_errno;
  }
  return stack->as_origin;
}

// Workers find the origin by the task that began their region, since the region's own data has no
// room. An entry has that task's address, with the origin above it. Another task's may replace it.
enum { TEAM_BITS = 12, ORIGIN_SHIFT = 48 };
static uint64_t teams[1 << TEAM_BITS];

static uint64_t *team_of(const tool_data *task) {
  return &teams[ADDRESS(task) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TEAM_BITS)];
}

void stack_team_begins(const tool_data *task, const void *code) {
  // Not in a program that cannot offload, nor in a kernel of the host plugin, whose workers have no origin.
  bool wanted = __atomic_load_n(&device_seen, __ATOMIC_RELAXED) && these_origins.worker != ORIGIN_UNKNOWN &&
                __atomic_load_n(&recorder_state, __ATOMIC_RELAXED) == RECORDER_ON;
  struct thread *t = wanted ? thread_for(false) : NULL;
  uint64_t origin = t && !t->in_kernel ? make_origin(t, code) : ORIGIN_UNKNOWN;
  uint64_t entry = ADDRESS(task) ^ origin << ORIGIN_SHIFT;
  // Pairs with the load below. Storing only a change keeps the line in the workers' caches.
  if (__atomic_load_n(team_of(task), __ATOMIC_RELAXED) != entry)
    __atomic_store_n(team_of(task), entry, __ATOMIC_RELEASE);
  if (teams_begun < MOST_NESTED) outer_teams[teams_begun] = these_origins.team;
  teams_begun++;
  these_origins.team = (uint16_t)origin;
}

void stack_team_ends(void) {
  if (teams_begun) these_origins.team = --teams_begun < MOST_NESTED ? outer_teams[teams_begun] : ORIGIN_UNKNOWN;
}

void stack_worker_begins(void) {
  const tool_data *task = parent_task();
  uint64_t rest = __atomic_load_n(team_of(task), __ATOMIC_ACQUIRE) ^ ADDRESS(task);
  uint64_t origin = rest >> ORIGIN_SHIFT;
  bool found = rest == origin << ORIGIN_SHIFT && origin && origin < MAX_ORIGINS;
  these_origins.worker = these_origins.team = found ? (uint16_t)origin : ORIGIN_UNKNOWN;
}

struct sites {
  size_t count;
  bool may_unload;
  uint32_t numbers[MAX_FRAMES];
};

// Appends the program's frames among some calls, and those of their origin. Returns whether that is all.
static bool append_sites(struct sites *sites, const struct calls *calls) {
  bool runtime_is_known = calls->count && site_in_runtime(site_of((const void *)calls->code[0], ROLE_CALL));
  size_t start = sites->count, above_runtime = start;
  for (size_t i = runtime_is_known ? 0 : calls->in_runtime; i < calls->count; i++) {
    uint64_t site = site_of((const void *)calls->code[i], ROLE_CALL);
    if (site_in_runtime(site)) {
      above_runtime = sites->count;
      // What is further out only happened to wait for the task, and did not make it.
      if (calls->in_deferred_task && sites->count > start) return false;
    } else if (sites->count == MAX_FRAMES) {
      return false;
    } else {
      sites->numbers[sites->count++] = (uint32_t)site;
      sites->may_unload |= !is_permanent_code(calls->code[i]);
    }
  }
  if (calls->in_deferred_task) return false;
  if (calls->whole && !calls->origins.worker) return true;
  bool ends_in_runtime = above_runtime == sites->count && calls->count < MAX_FRAMES / 2; // and not at the walk's limit
  if (!runtime_is_known || !(calls->whole || ends_in_runtime)) return false;
  sites->count = above_runtime; // drops the start of the worker thread
  const struct calls *rest = origins[calls->whole ? calls->origins.worker : calls->origins.team];
  return rest && append_sites(sites, rest);
}

INLINE uint64_t present_period(const struct thread *t) {
  return (uint64_t)t->number << 32 | (t->sequence / CHUNKS_BETWEEN_REPEATS + ring_present_period());
}

COLD static void record_stack(struct thread *t, struct stack *stack) {
  int saved_errno = errno;
  struct sites sites;
  sites.count = sites.may_unload = 0;
  bool whole = append_sites(&sites, stack->calls);
  record_text(t, INSTANT, STACK_RECORD(.number = stack->number, .cut = !whole), sites.numbers,
              sites.count * sizeof *sites.numbers);
  stack->may_unload = sites.may_unload;
  stack->written = present_period(t);
  errno = saved_errno;
}

uint64_t stack_number(struct thread *t, const void *code, int role) {
  for (;;) {
    struct stack *stack = stack_cache_find(&t->stacks, code, these_origins);
    if (UNLIKELY(!stack)) return 0;
    bool written = stack->written == present_period(t);
    // Another library may have taken the addresses of one that has no offloading, which no callback tells.
    if (UNLIKELY(!written || stack->may_unload)) sites_check_modules();
    uint32_t epoch = __atomic_load_n(&site_epoch, __ATOMIC_ACQUIRE); // pairs with the store in sites_check_modules
    if (UNLIKELY(t->stacks_epoch != epoch)) {
      t->stacks_epoch = epoch;
      stack_cache_empty(t->stacks);
      site_of(code, role); // before the stack's frames get theirs
      continue;
    }
    if (UNLIKELY(!written)) record_stack(t, stack);
    return stack->number;
  }
}

const void *stack_caller(struct thread *t, const void *code, int role) {
  const struct stack *stack = stack_cache_find(&t->stacks, code, these_origins);
  for (size_t i = 0; stack && i < stack->calls->count; i++) {
    const void *call = (const void *)stack->calls->code[i];
    if (!site_in_runtime(site_of(call, role))) return call;
  }
  return code;
}
