// Keeps each thread's calls as they are made, so that the observer needs neither unwind tables nor debug information.
#include "observer.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_machine.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_transtab.h>

#include "../runtime_libraries.h"

// Code

struct numbered_code {
  struct range range;
  UInt first_site; // 0 after a fork, until the new journal has given it one
  Bool is_image;
};
static range_set numbered;

static Bool starts_with_any(const HChar *name, const HChar *const *prefixes) {
  while (*prefixes && VG_(strncmp)(name, *prefixes, VG_(strlen)(*prefixes))) prefixes++;
  return *prefixes != NULL;
}

enum code code_at(Addr address) {
  static const HChar *const runtime[] = {RUNTIME_LIBRARIES, "libomptel-", "libLLVM", NULL};
  static const HChar *const unseen[] = {"ld-", "vgpreload_", "libomptel-free.", NULL};
  static const HChar *const system[] = {"libc.",      "libc-",   "libm.",     "libm-",       "libmvec.",  "libpthread",
                                        "libstdc++.", "libc++.", "libgcc_s.", "libatomic.", "libxxhash.", NULL};
  static const HChar *const mpi[] = {"libmpi", "libuc", "libopen-", "libfabric.", "mca_", NULL};
  const struct numbered_code *code = ranges_find(&numbered, address, 1);
  if (code) return code->is_image ? CODE_IMAGE : CODE_PROGRAM;
  const NSegment *segment = VG_(am_find_nsegment)(address);
  const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
  if (!path) return CODE_SYSTEM; // code that was made while running, such as libffi's
  const HChar *name = VG_(basename)(path);
  if (starts_with_any(name, unseen)) return CODE_UNSEEN;
  if (starts_with_any(name, runtime)) return CODE_RUNTIME;
  if (starts_with_any(name, system)) return CODE_SYSTEM;
  return starts_with_any(name, mpi) ? CODE_MPI : CODE_PROGRAM;
}

Bool code_is_new(Addr address) {
  const struct numbered_code *code = ranges_find(&numbered, address, 1);
  return code ? !code->first_site : code_at(address) == CODE_PROGRAM;
}

void code_add(struct range range, UInt first_site, Bool is_image) {
  code_forget(range);
  struct numbered_code *code = NEW(struct numbered_code);
  *code = (struct numbered_code){range, first_site, is_image};
  ranges_add(&numbered, &code->range, code);
  // Its constructors have run as the program's code.
  if (is_image) VG_(discard_translations_safely)(range.start, range.size, "omptel");
}

UInt code_number(Addr address) {
  const struct numbered_code *code = ranges_find(&numbered, address, 1);
  return code && code->first_site ? code->first_site + 2 * (UInt)(address - code->range.start) : 0;
}

void code_forget(struct range range) {
  for (struct numbered_code *code; (code = ranges_find(&numbered, range.start, range.size));) {
    ranges_remove(&numbered, &code->range);
    VG_(free)(code);
  }
}

void code_forget_numbers(void) {
  if (!numbered.tree) return;
  VG_(initIterFM)(numbered.tree);
  for (UWord code; VG_(nextIterFM)(numbered.tree, NULL, &code);) ((struct numbered_code *)code)->first_site = 0;
  VG_(doneIterFM)(numbered.tree);
}

// Sites

// A tree, whose nodes are found by a hash of their parent and their instruction. Only what is used takes memory.
static struct node {
  Addr instruction_end; // in a pair, the directive's site
  site calls;           // and the writer's
  UInt next : 24, depth : 7, is_pair : 1;
} nodes[MOST_SITES];
enum { BUCKET_BITS = 16 };
static site buckets[1 << BUCKET_BITS], last_site;

static site intern(site calls, Addr instruction_end, Bool is_pair) {
  site *bucket = &buckets[(instruction_end * MOST_SITES + calls) * 0x9e3779b97f4a7c15ul >> (64 - BUCKET_BITS)];
  for (site s = *bucket; s; s = nodes[s].next)
    if (nodes[s].calls == calls && nodes[s].instruction_end == instruction_end) return s;
  if (last_site + 1 == MOST_SITES) return 0;
  nodes[++last_site] = (struct node){instruction_end, calls, *bucket, nodes[calls].depth + 1u, is_pair};
  return *bucket = last_site;
}

// Past the limits, as in a deep recursion, a site starts a new stack without the outer calls.
site site_within(site calls, Addr instruction_end) {
  Bool has_room = nodes[calls].depth < DEEPEST && last_site < MOST_SITES / 4 * 3;
  return intern(has_room ? calls : 0, instruction_end, False);
}

site site_pair(site writer, site directive) { return intern(site_writer(writer), directive, True); }

site site_writer(site s) { return nodes[s].is_pair ? nodes[s].calls : s; }

site site_directive(site s) { return nodes[s].is_pair ? (site)nodes[s].instruction_end : 0; }

Bool site_descends_from(site s, site calls) {
  while (s && s != calls) s = nodes[s].calls;
  return s == calls;
}

SizeT site_numbers(site s, UInt numbers[DEEPEST]) {
  SizeT count = 0;
  for (; s; s = nodes[s].calls) {
    UInt last_byte = code_number(nodes[s].instruction_end - 1);
    if (last_byte) numbers[count++] = last_byte + 2;
  }
  return count;
}

// Threads

static struct thread *threads, no_thread;
static ThreadId last_thread;
struct thread *running = &no_thread;
UWord mode;
Addr next_return;

static void await_return(void) {
  Addr innermost_call = running->depth ? running->frames[running->depth - 1].sp : ~(Addr)0;
  next_return = MIN(innermost_call, running->lowest_tracked + 1);
}

void thread_begin(ThreadId id) {
  if (!threads) threads = VG_(calloc)("omptel", VG_N_THREADS, sizeof *threads);
  last_thread = MAX(last_thread, id);
  // Above the first stack pointer lie the thread's own variables, which a kernel may use.
  Addr top = VG_(get_SP)(id), bottom = VG_(thread_get_stack_max)(id) - VG_(thread_get_stack_size)(id);
  if (running == &threads[id]) running = &no_thread;
  threads[id] = (struct thread){.stack = {bottom, top - bottom}, .lowest_tracked = top, .mode = FOR_RUNTIME};
}

void thread_end(ThreadId id) {
  struct thread *t = &threads[id];
  tasks_end_thread(t);
  VG_(free)(t->frames);
  *t = (struct thread){0};
}

void thread_switch(ThreadId id) {
  if (!threads || running == &threads[id]) return;
  running->mode = mode;
  running = &threads[id];
  mode = running->mode;
  await_return();
  tasks_resume();
}

struct thread *thread_of_stack(Addr address) {
  for (ThreadId id = 1; id <= last_thread; id++)
    if (holds(threads[id].stack, address)) return &threads[id];
  return NULL;
}

Addr thread_host_frames(const struct thread *t) {
  if (t != running && !(t->mode & (FOR_DEVICE | FOR_RUNTIME))) return t->stack.start;
  for (SizeT i = t->depth; i--;)
    if (!(t->frames[i].mode & FOR_DEVICE)) return t->frames[i].sp;
  return end_of(t->stack);
}

// That is the call of the function whose variables hold the address. It is NULL if the program did not make that.
const struct frame *thread_frame_above(const struct thread *t, Addr address) {
  for (SizeT i = t->depth; i--;)
    if (t->frames[i].sp > address) return &t->frames[i];
  return NULL;
}

void thread_track_stack(struct range range) {
  struct thread *t = thread_of_stack(range.start);
  if (t) t->lowest_tracked = MIN(t->lowest_tracked, range.start);
  await_return();
}

// Several calls end at once after longjmp or an exception.
static void leave_frames(struct instruction *i, Addr sp, Bool returns) {
  struct thread *t = running;
  if (UNLIKELY(t->lowest_tracked < sp)) {
    memory_ends((struct range){t->lowest_tracked, sp - t->lowest_tracked}, SEEN_RETURNED, site_of(i));
    t->lowest_tracked = array_first_in((struct range){sp, end_of(t->stack) - sp});
  }
  for (; t->depth && t->frames[t->depth - 1].sp <= sp; t->depth--) {
    t->calls = t->frames[t->depth - 1].calls;
    if (returns) mode = t->frames[t->depth - 1].mode;
  }
}

// A coroutine or a signal handler may have a stack elsewhere. Its calls are not followed.
void on_call(struct instruction *i, Addr sp) {
  struct thread *t = running;
  if (!holds(t->stack, sp)) return;
  if (UNLIKELY(sp >= next_return)) leave_frames(i, sp, False);
  if (UNLIKELY(t->depth == t->capacity)) {
    t->capacity = 2 * t->capacity + 64;
    t->frames = VG_(realloc)("omptel", t->frames, t->capacity * sizeof *t->frames);
  }
  t->frames[t->depth++] = (struct frame){sp, t->calls, (UChar)mode};
  t->calls = site_of(i);
  await_return();
}

void on_return(struct instruction *i, Addr sp) {
  if (!holds(running->stack, sp)) return;
  leave_frames(i, sp, True);
  await_return();
}
