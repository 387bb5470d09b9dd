// Follows tasks, their dependences and their waits, to know which nowait regions a thread may rely on.
//
// The preloaded library lets each such region run to its end when it is made. The region marks the bytes that it
// uses, and they stay marked until it has been waited for. So the result does not depend on how the timing falls.
#include "observer.h"

#include "../ompt_spec.h"

enum { MOST_PENDING = 256, MOST_DEPENDENCES = 16 };

// The pending tasks that a task comes after, by their serial numbers modulo MOST_PENDING.
struct order {
  ULong bits[MOST_PENDING / 64];
  ULong newest; // a bit means nothing to a task with a higher number
};

// What a task hands down to those that it makes.
struct heritage {
  struct order after;
  ULong team, barriers;       // the innermost team, and how many barriers it had passed
  ULong group_owner, group;   // the innermost taskgroup: the task that began it, and its depth in that task
  ULong region;               // the serial number of the nowait region that it is a part of, or 0
  site origin;
};

struct task {
  struct range key;
  ULong id, parent, serial; // it has a serial number while it is pending
  struct heritage own;
  ULong groups; // how many of its own taskgroups are open
  ULong team_made;
  Bool is_wait, is_running, has_ended;
  struct task *outer; // while it runs: what its thread ran before
  site outer_calls;
  UInt dependence_count;
  struct {
    Addr address;
    UWord type;
  } dependences[MOST_DEPENDENCES];
  struct mark *marks;
};

// Some bytes that a pending region has used. A kernel's lie within the range, and have its site as their writer.
struct mark {
  struct range range, limit;
  site writer; // 0 for a copy
  Bool on_device, writes, is_guarded;
  struct task *task;
  struct mark *next;
};

struct team {
  struct range key;
  struct heritage heritage;
};

static range_set tasks, teams;
static struct task *pending[MOST_PENDING];
static ULong last_id, last_serial, pending_count;
static struct heritage newest_team;
static struct mark *spare_marks; // instructions remember marks, so their memory stays a mark's
Bool in_nowait_region;

#define EACH_PENDING(t) \
  for (struct task **slot = pending, *t; pending_count && slot < pending + MOST_PENDING; slot++) \
    if ((t = *slot))

static struct task *pending_task(ULong serial) {
  struct task *t = pending[serial % MOST_PENDING];
  return serial && t && t->serial == serial ? t : NULL;
}

static Bool comes_after(const struct order *o, const struct task *t) {
  return t->serial <= o->newest && o->bits[t->serial % MOST_PENDING / 64] >> t->serial % 64 & 1;
}

static void put_after(struct order *o, const struct task *t) {
  o->bits[t->serial % MOST_PENDING / 64] |= 1ull << t->serial % 64;
}

// Puts a task after another, and after all that the other comes after.
static void follow(struct order *o, const struct order *other) {
  struct order joined = {.newest = last_serial};
  EACH_PENDING(t)
    if (comes_after(o, t) || comes_after(other, t)) put_after(&joined, t);
  *o = joined;
}

static struct task *current(void) {
  if (!running->task) {
    running->task = NEW(struct task);
    running->task->id = running->task->own.team = ++last_id;
  }
  return running->task;
}

void tasks_resume(void) { in_nowait_region = running->task && pending_task(running->task->own.region); }

static struct heritage heritage_of(const struct task *t) {
  struct heritage h = t->own;
  h.origin = running->calls;
  if (t->groups) {
    h.group_owner = t->id;
    h.group = t->groups;
  }
  return h;
}

// Marks

static void guard(struct mark *m, Bool on) {
  for (SizeT size, done = 0; m->is_guarded != on && done < m->range.size; done += size) {
    size = m->range.size - done;
    cell c = cells_run(m->range.start + done, &size);
    if (c && (!m->writer || writer_of(c) == m->writer || !on))
      cells_set(m->range.start + done, size, on ? c | GUARDED : c & ~(GUARDED | (m->writes ? ARRIVED : 0)));
  }
  m->is_guarded = on;
}

// Clears the flags of a mark, and sets those again that others share with it.
static void unguard(struct mark *m) {
  if (!m->is_guarded) return;
  guard(m, False);
  EACH_PENDING(t)
    for (struct mark *other = t->marks; other; other = other->next) {
      if (!other->is_guarded || !overlap(other->range, m->range)) continue;
      other->is_guarded = False;
      guard(other, True);
    }
}

static struct mark *add_mark(struct task *t, struct range range, site writer, Bool writes) {
  struct mark *m = spare_marks ?: NEW(struct mark);
  spare_marks = m->next;
  Bool on_device = (cells_run(range.start, &(SizeT){1}) & ON_DEVICE) != 0;
  *m = (struct mark){range, range, writer, on_device, writes, False, t, t->marks};
  return t->marks = m;
}

static void remove_mark(struct mark **link) {
  struct mark *m = *link;
  *link = m->next;
  unguard(m);
  *m = (struct mark){.next = spare_marks};
  spare_marks = m;
}

void tasks_mark_store(struct instruction *i, Addr address) {
  struct task *t = pending_task(running->task->own.region);
  struct mark *m = i->mark;
  if (!m || m->task != t || m->writer != site_of(i) || !holds(m->limit, address)) {
    if (!(cells_run(address, &(SizeT){1}) & ON_DEVICE)) return;
    for (m = t->marks; m && (m->writer != site_of(i) || !holds(m->limit, address));) m = m->next;
  }
  if (!m) {
    const struct mapping *mapping = mapping_in((struct range){address, 1});
    const struct block *b = block_at(address);
    m = add_mark(t, (struct range){address, i->size}, site_of(i), True);
    m->limit = mapping ? mapping->on_device : b ? b->used : m->range;
  }
  i->mark = m;
  Addr start = MIN(m->range.start, address);
  m->range = (struct range){start, MAX(end_of(m->range), address + i->size) - start};
}

void tasks_mark_copy(struct range from, struct range to) {
  struct task *t = pending_task(running->task->own.region);
  if (!to.size) return;
  struct mark *target = add_mark(t, to, 0, True);
  if (target->on_device)
    guard(add_mark(t, from, 0, False), True);
  else
    guard(target, True);
}

// A device's bytes are guarded only from work that does not come after their region, so that a chain
// of dependent kernels runs at full speed.
void tasks_guard_devices(void) {
  EACH_PENDING(t)
    for (struct mark *m = t->marks; m; m = m->next) {
      if (m->on_device && comes_after(&current()->own.after, t))
        unguard(m);
      else if (m->on_device)
        guard(m, True);
    }
}

Bool tasks_check(struct places *p, struct event *e) {
  struct range bytes = {p->at[p->own], p->size};
  cell c = p->cells[p->own];
  // A copy back of what no kernel changed disturbs no reader.
  if (!p->own && !e->writes && !(c & ARRIVED)) return False;
  if (p->own && e->is_atomic) return False; // kernels may share a counter
  EACH_PENDING(t) {
    if (comes_after(&current()->own.after, t)) continue;
    for (const struct mark *m = t->marks; m; m = m->next) {
      if (!overlap(m->range, bytes) || !(m->writes || e->writes) || (m->writer && m->writer != writer_of(c))) continue;
      e->what = SEEN_UNAWAITED;
      e->writer = m->writes && (p->own ? m->writer : c & ARRIVED) ? site_writer(writer_of(c)) : 0;
      e->directive = t->own.origin;
      e->bytes = (struct range){p->at[0] ?: bytes.start, p->size};
      e->section = p->mapping ? p->mapping->host : (struct range){0, 0};
      note(e);
      return True;
    }
  }
  return False;
}

void tasks_forget(struct range range) {
  EACH_PENDING(t)
    for (struct mark **link = &t->marks; *link;) {
      if (overlap((*link)->range, range))
        remove_mark(link);
      else
        link = &(*link)->next;
    }
}

// Waits

static void release(struct task *t) {
  if (t->has_ended && !t->serial && !t->is_running) VG_(free)(t);
}

static void retire(struct task *t) {
  while (t->marks) remove_mark(&t->marks);
  pending[t->serial % MOST_PENDING] = NULL;
  pending_count--;
  t->serial = 0;
  release(t);
  tasks_resume();
}

// Of more pending tasks than are kept, the oldest counts as waited for.
static void make_pending(struct task *t) {
  struct task **slot = &pending[++last_serial % MOST_PENDING];
  if (*slot) retire(*slot);
  *slot = t;
  pending_count++;
  t->serial = last_serial;
  struct order itself = {.newest = last_serial};
  put_after(&itself, t);
  follow(&t->own.after, &itself);
}

// The running task has waited for these, and so for those of their siblings that they came after.
static void retire_all(struct order waited) {
  EACH_PENDING(t)
    if (comes_after(&waited, t) && !comes_after(&current()->own.after, t)) retire(t);
}

void task_sync(UWord endpoint, UWord kind) {
  struct task *own = current();
  if (kind == OMPT_SYNC_TASKGROUP && endpoint == OMPT_BEGIN) own->groups++;
  if (endpoint != OMPT_END || kind == OMPT_SYNC_REDUCTION) return;
  Bool is_barrier = kind != OMPT_SYNC_TASKWAIT && kind != OMPT_SYNC_TASKGROUP;
  EACH_PENDING(t) {
    Bool in_group = t->own.group_owner == own->id && t->own.group == own->groups;
    Bool before_barrier = t->own.team == own->own.team && t->own.barriers <= own->own.barriers;
    if (is_barrier ? before_barrier : kind == OMPT_SYNC_TASKGROUP ? in_group : t->parent == own->id)
      retire_all(t->own.after);
  }
  own->own.barriers += is_barrier;
  own->groups -= kind == OMPT_SYNC_TASKGROUP && own->groups;
}

// Tasks

static void end_task(struct task *t) {
  if (t->key.size) ranges_remove(&tasks, &t->key);
  t->key.size = 0;
  t->has_ended = True;
  release(t);
}

void task_create(Addr key, UWord flags) {
  struct task *t = ranges_find(&tasks, key, 1);
  if (t) end_task(t);
  t = NEW(struct task);
  *t = (struct task){{key, 1}, ++last_id, current()->id, .own = heritage_of(current())};
  t->is_wait = (flags & OMPT_TASK_TASKWAIT) != 0;
  ranges_add(&tasks, &t->key, t);
  running->newest_region = 0;
  if (!(flags & OMPT_TASK_TARGET)) return;
  make_pending(t);
  running->newest_region = t->own.region = t->serial;
}

static Bool conflicts(const struct task *t, Addr address, UWord type) {
  for (UInt i = 0; i < MIN(t->dependence_count, MOST_DEPENDENCES); i++) {
    UWord other = t->dependences[i].type;
    if (type >= OMPT_DEPEND_ALL_MEMORY || other >= OMPT_DEPEND_ALL_MEMORY) return True;
    Bool together = type == other && (type == OMPT_DEPEND_IN || type == OMPT_DEPEND_INOUTSET);
    if (t->dependences[i].address == address && !together) return True;
  }
  return t->dependence_count > MOST_DEPENDENCES;
}

// A task of the host becomes pending too if it comes after a region, since waiting for it then waits for that.
void task_depend(Addr key, Addr address, UWord type) {
  struct task *own = ranges_find(&tasks, key, 1);
  if (!own) return;
  Bool follows_any = False;
  EACH_PENDING(t) {
    if (t == own || t->parent != own->parent || !conflicts(t, address, type)) continue;
    follows_any = True;
    follow(&own->own.after, &t->own.after);
  }
  if (own->is_wait) return retire_all(own->own.after);
  if (follows_any && !own->serial) make_pending(own);
  if (own->dependence_count < MOST_DEPENDENCES) {
    own->dependences[own->dependence_count].address = address;
    own->dependences[own->dependence_count].type = type;
  }
  own->dependence_count++;
}

static void enter(struct task *t) {
  t->outer = current();
  t->outer_calls = running->calls;
  t->is_running = True;
  running->task = t;
  if (t->own.origin) running->calls = t->own.origin;
  tasks_resume();
}

static void leave(struct thread *thread) {
  struct task *t = thread->task;
  thread->task = t->outer;
  thread->calls = t->outer_calls;
  t->is_running = False;
  if (t->key.size)
    release(t);
  else
    end_task(t);
  tasks_resume();
}

void task_switch(Addr prior, UWord status, Addr next) {
  struct task *left = ranges_find(&tasks, prior, 1), *entered = ranges_find(&tasks, next, 1);
  if (status == OMPT_TASK_EARLY_FULFILL) return;
  Bool goes_on = status == OMPT_TASK_SWITCH || status == OMPT_TASK_YIELD;
  if (goes_on && entered && !entered->is_running) return enter(entered);
  if (left && left == running->task) leave(running);
  if (left && !goes_on) end_task(left);
}

Bool task_newest_is_unfinished(void) {
  const struct task *t = pending_task(running->newest_region);
  return t && !t->has_ended;
}

void task_team(UWord endpoint, Addr key) {
  struct task *own = current();
  struct team *team = ranges_find(&teams, key, 1);
  if (team) ranges_remove(&teams, &team->key);
  VG_(free)(team);
  if (endpoint == OMPT_END) {
    EACH_PENDING(t)
      if (t->own.team == own->team_made) retire(t);
    return;
  }
  team = NEW(struct team);
  *team = (struct team){{key, 1}, heritage_of(own)};
  team->heritage.team = own->team_made = ++last_id;
  newest_team = team->heritage;
  ranges_add(&teams, &team->key, team);
}

void task_implicit(UWord endpoint, Addr key) {
  if (endpoint == OMPT_END) {
    if (current()->outer && !current()->key.size) leave(running);
    return;
  }
  struct task *t = NEW(struct task);
  const struct team *team = ranges_find(&teams, key, 1);
  t->id = ++last_id;
  t->own = team ? team->heritage : key ? newest_team : heritage_of(current());
  if (!key) t->own.team = current()->team_made ?: t->id;
  t->own.barriers = 0;
  enter(t);
}

void tasks_end_thread(struct thread *t) {
  while (t->task) leave(t);
}
