// The ranges that each thread has open.
//
// A range can open while nothing is recorded: before the runtime has started the
// tool, during a pause, or in a forked child. It then waits in its thread's list,
// and is recorded with its age when the thread next needs it.
#include <errno.h>
#include <stdlib.h>

#include "ompt_quirks.h"
#include "range.h"

enum {
  MAX_PUSHED = 64,  // on one thread; deeper ones are only counted
  MAX_LISTED = 32,  // started ones on one thread; some of the others then enclose nothing more
  MAX_STARTED = 1 << 14, // in the process
  STARTED = RANGE_DOMAINS, // in place of a domain
};

struct range {
  uint64_t id;
  uint64_t within;       // the reference to the range around it
  uint64_t task_id;      // of the task that opened it, if that has one
  const tool_data *task; // only ever compared: the task may be gone
  uint64_t began;        // by CLOCK_MONOTONIC, if it was not recorded at once
  unsigned domain, depth, text_length;
  bool recorded;
  char text[RANGE_NAME_MAX + 1 + RANGE_DOMAIN_MAX];
};

struct ranges {
  unsigned count, started;
  bool some_wait;
  uint32_t period; // of a ring, in which the open ones were last recorded
  uint64_t last_number, numbers_left;
  unsigned depths[RANGE_DOMAINS];
  struct range open[MAX_PUSHED + MAX_LISTED + 1]; // outermost first
};

READ_MOSTLY bool ranges_seen;
THREAD_LOCAL const tool_data *initial_task;
static THREAD_LOCAL struct ranges *own;
static get_task_info_fn get_task_info; // orders no other memory

// The ids of the started ranges that are open, each at its id modulo the size.
// Whoever empties a place that has RECORDED writes the range's end.
static uint64_t started[MAX_STARTED];
#define RECORDED (UINT64_C(1) << 63)

// What range_count was told while nothing was recorded. They order no other memory.
static uint64_t counts[STEP_UNNAMED + 1];

static uint64_t *place_of(uint64_t id) { return &started[id % MAX_STARTED]; }
static bool has_journal(void) { return __atomic_load_n(&recorder_state, __ATOMIC_RELAXED) != RECORDER_UNOPENED; }

void range_count(int step) {
  if (is_paused() && step != STEP_UNNAMED) return;
  struct thread *t = thread_for(false);
  if (t)
    record(t, INSTANT, RANGE_RECORD(.step = step, .count = 1));
  else
    __atomic_add_fetch(&counts[step], 1, __ATOMIC_RELAXED);
}

void ranges_record_counts_locked(void) {
  for (size_t step = 0; step < COUNT(counts); step++) {
    uint64_t count = __atomic_exchange_n(&counts[step], 0, __ATOMIC_RELAXED);
    if (count) process_record_locked(INSTANT, RANGE_RECORD(.step = step, .count = count), NULL, 0);
  }
}

static void record_end(uint64_t id, int step) {
  struct thread *t = thread_for(false);
  if (t) record(t, OMPT_END, RANGE_END_RECORD(.id = id, .step = step));
}

static void record_begin(struct thread *t, struct range *r) {
  int step = r->domain == STARTED ? STEP_START : STEP_PUSH;
  uint64_t age = r->began ? monotonic_now() - r->began : 0;
  record_text(t, OMPT_BEGIN,
              RANGE_RECORD(.id = r->id, .step = step, .within = r->within, .task = r->task_id, .age = age),
              r->text, r->text_length);
  r->recorded = true;
  uint64_t expected = r->id;
  // Pairs with the exchange in range_end. If this fails, another thread has just ended the range.
  if (step == STEP_START && !__atomic_compare_exchange_n(place_of(r->id), &expected, r->id | RECORDED, false,
                                                         __ATOMIC_RELEASE, __ATOMIC_RELAXED))
    record_end(r->id, STEP_START);
}

// A ring drops the begins of long ranges.
static void record_again(struct thread *t, const struct range *r) {
  int step = r->domain == STARTED ? STEP_START : STEP_PUSH;
  record_text(t, OMPT_BEGIN, RANGE_RECORD(.id = r->id, .step = step, .within = r->within, .again = true),
              r->text, r->text_length);
}

static void remove_range(struct ranges *list, struct range *r) {
  list->started -= r->domain == STARTED;
  list->count--;
  memmove(r, r + 1, (size_t)(list->open + list->count - r) * sizeof *r);
}

static bool has_ended(const struct range *r) {
  return r->domain == STARTED && (__atomic_load_n(place_of(r->id), __ATOMIC_RELAXED) & ~RECORDED) != r->id;
}

INLINE bool is_behind(const struct ranges *list) { return list->some_wait || list->period != ring_present_period(); }

// Drops the started ranges that have ended, and records the ranges that the journal lacks, if that can be done now.
static void catch_up(struct ranges *list) {
  for (unsigned i = list->count; list->started && i--;)
    if (has_ended(&list->open[i])) remove_range(list, &list->open[i]);
  struct thread *t = is_behind(list) && !is_paused() ? thread_for(false) : NULL;
  if (!t) return;
  bool new_period = list->period != ring_present_period();
  list->some_wait = false;
  list->period = ring_present_period();
  for (struct range *r = list->open; r < list->open + list->count; r++) {
    if (!r->recorded)
      record_begin(t, r);
    else if (new_period)
      record_again(t, r);
  }
}

void ranges_catch_up(void) {
  if (own && is_behind(own)) catch_up(own);
}

static void on_thread_exit(void *ended) {
  struct ranges *list = ended;
  own = NULL;
  catch_up(list);
  for (struct range *r = list->open + list->count; r-- > list->open;)
    if (r->recorded && r->domain != STARTED) record_end(r->id, STEP_ABANDON);
  free(list);
}

static pthread_key_t exit_key;
static bool have_exit_key;
static void make_exit_key(void) { have_exit_key = !pthread_key_create(&exit_key, on_thread_exit); }

static struct ranges *make_list(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int saved_errno = errno;
  pthread_once(&once, make_exit_key);
  own = malloc(sizeof *own);
  if (own) {
    memset(own, 0, offsetof(struct ranges, open));
    if (have_exit_key) pthread_setspecific(exit_key, own);
    __atomic_store_n(&ranges_seen, true, __ATOMIC_RELAXED);
  }
  errno = saved_errno;
  return own;
}

// Threads take numbers in blocks. An id leaves out the bits of RANGE_ID and TASK_INHERITS.
static uint64_t new_range_id(struct ranges *list) {
  enum { BLOCK = 1000 };
  static uint64_t taken; // orders no other memory
  if (!list->numbers_left) {
    list->last_number = __atomic_fetch_add(&taken, BLOCK, __ATOMIC_RELAXED);
    list->numbers_left = BLOCK;
  }
  list->numbers_left--;
  uint64_t number = ++list->last_number;
  return (number & -RANGE_ID) << 2 | RANGE_ID | (number & (RANGE_ID - 1));
}

static const tool_data *running_task(void) {
  get_task_info_fn get = __atomic_load_n(&get_task_info, __ATOMIC_RELAXED);
  tool_data *task = NULL;
  return get && get(0, NULL, &task, NULL, NULL, NULL) ? task : NULL;
}

// A thread that waits for tasks also runs them, and they do not lie in the ranges that it has open.
static bool encloses(const struct range *r, const tool_data *task) {
  return r->task == task || task == initial_task || !task || (!r->task && !initial_task);
}

// A parallel region may last for the whole run, and a ring then drops the record that leads from its id, or
// from an implicit task's, to their range. So a thread keeps the range of its implicit task, and refers to that.
static THREAD_LOCAL struct {
  const tool_data *task;
  uint64_t reference;
} implicit;

// The range of the latest parallel region that got an id, and a hash of that range and the id. There is no
// lock, so a worker compares the hash to tell its own region's range from that of one which began meanwhile.
// They order no other memory.
static uint64_t team_reference, team_hash;
static uint64_t hash_of(uint64_t id, uint64_t reference) { return id ^ reference * UINT64_C(0x9e3779b97f4a7c15); }

void range_team_has_id(uint64_t id, uint64_t value_before) {
  uint64_t reference = value_before & ~TASK_INHERITS;
  __atomic_store_n(&team_reference, reference, __ATOMIC_RELAXED);
  __atomic_store_n(&team_hash, hash_of(id, reference), __ATOMIC_RELAXED);
}

static bool is_in_kernel(void) { return this_thread && this_thread->in_kernel; } // of the host plugin

void range_implicit_task_begins(const tool_data *parallel, tool_data *task) {
  uint64_t value = parallel ? parallel->value : 0;
  uint64_t of_team = __atomic_load_n(&team_reference, __ATOMIC_RELAXED);
  task->value = value ? value | TASK_INHERITS : 0;
  if (is_in_kernel()) return;
  implicit.task = task;
  bool is_own_team = __atomic_load_n(&team_hash, __ATOMIC_RELAXED) == hash_of(value, of_team);
  implicit.reference = is_own_team ? of_team : value & ~TASK_INHERITS;
}

void range_implicit_task_ends(void) {
  if (!is_in_kernel()) implicit.task = NULL;
}

INLINE uint64_t range_reference(const tool_data *task) {
  struct ranges *list = own;
  if (list && UNLIKELY(list->started || is_behind(list))) catch_up(list);
  if (list && list->count && encloses(&list->open[list->count - 1], task)) return list->open[list->count - 1].id;
  if (task && task == implicit.task) return implicit.reference;
  uint64_t value = task ? task->value & ~TASK_WAITED : 0;
  if (value & TASK_INHERITS) return value & ~(TASK_INHERITS | TASK_NOWAIT);
  // A target task's range is in the record of its creation.
  return value == TASK_INITIAL || value & TASK_NOWAIT ? 0 : value;
}

void range_hand_down(const tool_data *task, tool_data *made) {
  uint64_t reference = range_reference(task);
  made->value = reference ? reference | TASK_INHERITS : 0;
}

void range_record_reference(struct thread *t, const tool_data *task) {
  uint64_t reference = range_reference(task ? task : running_task());
  if (reference == t->range_reference && t->range_period == ring_present_period()) return;
  t->range_period = ring_present_period();
  t->range_reference = reference;
  record(t, INSTANT, RANGE_RECORD(.step = STEP_ENTER, .within = reference));
}

static unsigned copy_text(char *to, const char *text, size_t most) {
  size_t length = text ? strnlen(text, most) : 0;
  if (length) memcpy(to, text, length);
  return (unsigned)length;
}

static void open_range(struct ranges *list, uint64_t id, struct range_label label, unsigned depth) {
  const tool_data *task = running_task();
  uint64_t within = range_reference(task);
  struct range *r = &list->open[list->count++];
  r->id = id;
  r->within = within;
  r->task = task;
  r->task_id = task && !(task->value & TASK_INHERITS) ? task->value & ~TASK_WAITED : 0;
  r->domain = label.domain;
  r->depth = depth;
  r->began = 0;
  r->recorded = false;
  r->text_length = copy_text(r->text, label.name, RANGE_NAME_MAX);
  if (label.domain_name) {
    r->text[r->text_length++] = 0;
    r->text_length += copy_text(r->text + r->text_length, label.domain_name, RANGE_DOMAIN_MAX);
  }
  list->started += r->domain == STARTED;
  struct thread *t = is_paused() || list->some_wait ? NULL : thread_for(false);
  if (t) {
    record_begin(t, r);
  } else {
    r->began = monotonic_now();
    list->some_wait = true;
  }
}

int range_push(struct range_label label) {
  struct ranges *list = own ? own : make_list();
  if (!list) return -1;
  unsigned depth = list->depths[label.domain];
  list->depths[label.domain] += depth < INT32_MAX;
  if (list->count - list->started < MAX_PUSHED)
    open_range(list, new_range_id(list), label, depth);
  else
    range_count(STEP_EXCESS);
  return (int)depth;
}

int range_pop(unsigned domain) {
  struct ranges *list = own;
  if (!list || !list->depths[domain]) {
    range_count(STEP_STRAY);
    return -1;
  }
  ranges_catch_up();
  unsigned depth = --list->depths[domain];
  for (struct range *r = list->open + list->count; r-- > list->open;) {
    if (r->domain != domain) continue;
    if (r->depth != depth) break; // the one that is popped was too deep
    if (r->recorded)
      record_end(r->id, STEP_PUSH);
    else if (!has_journal())
      range_count(STEP_EARLY);
    remove_range(list, r);
    break;
  }
  return (int)depth;
}

// The outer ones are likely to last, and the inner ones hold what comes next, so one in the middle goes.
static void unlist_one_started(struct ranges *list) {
  struct range *r = list->open;
  for (unsigned passed = 0; r->domain != STARTED || passed++ < MAX_LISTED / 2;) r++;
  remove_range(list, r);
  range_count(STEP_EXCESS);
}

// Set in the id of a started range that found no place, so that its end is known to be no stray one.
#define UNPLACED (UINT64_C(1) << 62)

uint64_t range_start(struct range_label label) {
  enum { ATTEMPTS = 64 };
  struct ranges *list = own ? own : make_list();
  if (!list) return 0;
  uint64_t id = 0;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    uint64_t empty = 0;
    id = new_range_id(list);
    if (!__atomic_compare_exchange_n(place_of(id), &empty, id, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) continue;
    label.domain = STARTED;
    open_range(list, id, label, 0);
    if (list->started > MAX_LISTED) unlist_one_started(list);
    return id;
  }
  range_count(STEP_EXCESS);
  return id | UNPLACED;
}

void range_end(uint64_t id) {
  if (id & UNPLACED && id & RANGE_ID) return;
  ranges_catch_up();
  uint64_t found = __atomic_load_n(place_of(id), __ATOMIC_RELAXED);
  do { // the exchange pairs with the one in record_begin, so that an end is never recorded before its begin
    if (!id || (found & ~RECORDED) != id) {
      range_count(STEP_STRAY);
      return;
    }
  } while (!__atomic_compare_exchange_n(place_of(id), &found, 0, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
  if (found & RECORDED)
    record_end(id, STEP_START);
  else
    range_count(STEP_EARLY);
}

void ranges_init(lookup_fn lookup) {
  __atomic_store_n(&get_task_info, lookup ? (get_task_info_fn)lookup("ompt_get_task_info") : NULL, __ATOMIC_RELAXED);
}

// The ranges of the thread that forked go on in the child, whose journal lacks their begins.
void ranges_after_fork(void) {
  memset(counts, 0, sizeof counts);
  if (!has_ranges()) return;
  for (uint64_t *place = started; place < started + MAX_STARTED; place++)
    if (*place) *place &= ~RECORDED;
  if (!own) return;
  for (struct range *r = own->open; r < own->open + own->count; r++) {
    r->recorded = false;
    r->began = monotonic_now();
    if (!(r->within & RANGE_ID)) r->within = 0;
    r->task_id = 0;
  }
  own->some_wait = true;
}
