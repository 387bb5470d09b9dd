// The observer is the Valgrind tool behind `omptel run --accesses`. It sees each load and store of the program, and
// knows of each mapped byte whether the host's or a device's copy is current. docs/dev/architecture.md has the design.
//
// It is an executable of its own, which has Valgrind's core in it and no C library. One thread runs at a time,
// so nothing here needs a lock.
//
//   main.c        what Valgrind and the process tell it
//   instrument.c  adds its calls to the program's code, and uses.c says which loaded bytes that uses
//   access.c      one read or write
//   copies.c      the runtime's copies
//   mappings.c    which bytes of the host and of the devices stand for each other
//   memory.c      the heap, the arrays, and the end of memory
//   tasks.c       which nowait regions have been waited for
//   follow.c      what omptel fix needs besides
//   notes.c       what it has found, and journal.c how that is recorded
//   calls.c       threads, their calls, and whose code an address is
//   cells.c       the state of each byte
#ifndef OMPTEL_OBSERVER_H
#define OMPTEL_OBSERVER_H

#include <pub_tool_basics.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_wordfm.h>

#undef UNLIKELY // omptel has the same
#undef offsetof
#include "../base.h"
#include "../journal_format.h"
#include "../journal_records.h"
#include "cells.h"

#define NEW(type) ((type *)VG_(calloc)("omptel", 1, sizeof(type)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { HOST = -1 }; // in the place of a device's number

// ranges.c: sets of ranges that do not overlap.
struct range {
  Addr start;
  SizeT size;
};
static inline Addr end_of(struct range r) { return r.start + r.size; }
static inline Bool holds(struct range r, Addr address) { return address - r.start < r.size; }
static inline Bool overlap(struct range a, struct range b) { return a.start < end_of(b) && b.start < end_of(a); }
typedef struct {
  WordFM *tree;
} range_set;
void ranges_add(range_set *set, const struct range *range, void *value); // the range must last until it is removed
void ranges_remove(range_set *set, const struct range *range);
void *ranges_find(const range_set *set, Addr start, SizeT size); // the value of any that overlaps, or NULL

// calls.c
enum code {
  CODE_PROGRAM, // the program and its libraries
  CODE_IMAGE,   // a device's image
  CODE_SYSTEM,  // the C and C++ libraries, which work for their caller
  CODE_MPI,     // the same, but it may be given a device's memory
  CODE_RUNTIME, // the OpenMP runtime and omptel: their accesses, and those of their callees, are not the program's
  CODE_UNSEEN,  // the loader and the preloaded library, which leave the mode as it is
};
enum code code_at(Addr address);
Bool code_is_new(Addr address);
void code_add(struct range range, UInt first_site, Bool is_image);
UInt code_number(Addr address); // the journal's, or 0
void code_forget(struct range range);
void code_forget_numbers(void);

// For whom the running thread works. The instrumented code sets it.
enum { FOR_DEVICE = 1, FOR_RUNTIME = 2, FOR_MPI = 4 };
extern UWord mode;

// A site is an instruction with the calls that led to it. 0 is none.
typedef UInt site;
site site_within(site calls, Addr instruction_end);
site site_pair(site writer, site directive); // one number for a write, and the directive that lost its value
site site_writer(site s);
site site_directive(site s);
Bool site_descends_from(site s, site calls);
enum { DEEPEST = 48 };
SizeT site_numbers(site s, UInt numbers[DEEPEST]); // the journal's, innermost first

struct instruction {
  Addr end;
  UShort size; // of its access
  UChar code;
  Bool is_atomic;
  Bool only_moves; // it copies bytes without using them, so they may be a structure's padding
  site calls, site; // its site the last time
  struct mark *mark; // see tasks.c
};

struct thread {
  struct range stack;
  struct frame {
    Addr sp; // of the caller, at the call
    site calls;
    UChar mode;
  } *frames;
  SizeT depth, capacity;
  site calls;
  Addr lowest_tracked; // no byte of its stack below this has a cell
  UWord mode, mode_before_signal;
  Bool blind;
  struct task *task;
  ULong newest_region; // the serial number of the last task that it made, if that is a nowait region
  struct allocation {
    UInt depth; // of calls of the allocator
    UWord mode;
    SizeT bytes, before, after;
    struct range for_device; // the host's bytes, or from 0 only a size, for which the runtime is about to allocate
  } allocation;
};
extern struct thread *running;
extern Addr next_return; // a return to this stack pointer or a higher one ends a call, or an array
void thread_begin(ThreadId id);
void thread_end(ThreadId id);
void thread_switch(ThreadId id);
struct thread *thread_of_stack(Addr address);
Addr thread_host_frames(const struct thread *t); // where those begin that are not a kernel's or the runtime's
const struct frame *thread_frame_above(const struct thread *t, Addr address);
void thread_track_stack(struct range range);
void on_call(struct instruction *i, Addr sp);
void on_return(struct instruction *i, Addr sp);

// A library's instruction stands for the program's call of that library.
static inline site site_of(struct instruction *i) {
  if (i->code > CODE_IMAGE) return running->calls;
  if (UNLIKELY(i->calls != running->calls || !i->site)) {
    i->calls = running->calls;
    i->site = site_within(i->calls, i->end);
  }
  return i->site;
}

// notes.c
struct event {
  UInt what; // one of the journal's SEEN values
  Int device; // that makes the access, or HOST
  site access, writer, directive;
  site mapping;         // of dropped bytes that a kernel reads: the directive that has mapped them again
  struct range bytes;   // by the host's addresses, where there are any
  struct range section; // that is mapped or allocated on the device, likewise
  // Of stale bytes: the device that has the current value, or HOST. Of unset ones: HOST, if that wrote while mapped.
  Int other;
  ULong values;
  Bool is_atomic;
  Bool writes, in_part; // in_part: the instruction read right bytes too
};
extern ULong constructs, work_done;
void note(const struct event *e);
void notes_end_array(struct range array);
void notes_flush(Bool all);
void notes_after_fork(void);
void give_up(UInt why);
extern Bool has_given_up;

// journal.c
enum { MOST_STACKS = 5 };
void journal_put(int endpoint, struct record r, const site stacks[MOST_STACKS], Bool urgent);
void journal_put_last(struct record r);
void journal_lend(Addr slot, UInt thread, UInt sequence, ULong origin);
Bool journal_take(Bool all);
void journal_finish(void);
void journal_after_fork(void);
ULong monotonic_now(void);

// memory.c
struct block {
  struct range whole, used; // a device's has room on both sides, in which nothing else can lie
  enum { BLOCK_HOST, BLOCK_OTHER, BLOCK_DEVICE, BLOCK_FREED } kind;
  Bool zeroed, is_orphan; // an orphan is a device's, whose memory on the host has ended
  site made;
  struct range section; // of a device's: the host's bytes that it stands for, or stood for
  Word to_host;         // the distance to those, or to where its last copy came from
};
struct block *block_at(Addr address);
SizeT heap_allocating(SizeT bytes, SizeT alignment);
Addr heap_allocated(Addr address, Bool zeroed, Addr caller);
Addr heap_freeing(Addr address);
void heap_mmapped(struct range range);
void device_allocated(struct range range);
void device_freeing(Addr address);
void memory_add_module(struct range range);
void memory_reused(struct range range);
void memory_unmapped(struct range range);
void memory_ends(struct range range, UInt how, site access);
void memory_name_section(struct range range);
SizeT memory_track(struct range range); // returns how much of it lies in its allocation
Bool is_hosts_own(Addr address, enum code by);

struct array {
  struct range range;
  site made; // 0 unless it is on the heap
};
struct array *array_at(Addr address);
Addr array_first_in(struct range range); // the lowest address that lies in an array, or else the range's end
void array_add(struct range range);
void arrays_record(void);

// mappings.c
struct mapping {
  struct range host, on_device;
  Int device;
  site made;
  struct mapping *next_free;
};
void mapping_add(Int device, struct range host, Addr on_device);
void mapping_add_declared(Int device, struct range host, Addr on_device, Bool computed);
void mapping_declare(struct range host);
void mapping_remove(struct mapping *m);
void mapping_remove_at(Int device, Addr host);
void mapping_orphan(struct mapping *m);
struct mapping *mapping_of_host(Int device, struct range host);
struct mapping *mapping_in(struct range on_device);

// The places of some bytes: the host's, and each device's. Index them by a device's number plus 1.
struct places {
  Addr at[1 + DEVICES]; // 0 where it has none
  cell cells[1 + DEVICES];
  SizeT size;
  Int own; // the place that was asked about. Device memory that is not mapped counts as the first device's
  struct mapping *mapping; // of that place, if it is a device's
};
void places_find(struct places *p, Addr address, SizeT size); // cuts the size to what has one state in each place
void places_set(struct places *p, Int place, cell value);
Int places_newest(const struct places *p, Int but); // a place that has the current value, or -1
Bool places_cut_to_agreement(struct places *p, Int a, Int b); // to the first words that all agree, or all differ

// copies.c
void on_copy(Addr from, Addr to, SizeT size, Bool of_construct);
void copies_drop(struct places *p);

// access.c
extern Bool shares_memory;
void on_load(struct instruction *i, Addr address);
void on_store(struct instruction *i, Addr address);
void on_unknown_instruction(struct instruction *i);
void access_range(struct range range, Bool writes); // by a library or the system, for the thread's innermost call
Bool access_check(struct places *p, struct event *e);
void access_overwrite(struct places *p, cell own);
void access_forget_harmless(void);

// tasks.c
extern Bool in_nowait_region;
void task_create(Addr key, UWord flags);
void task_depend(Addr key, Addr address, UWord type);
void task_switch(Addr prior, UWord status, Addr next);
void task_team(UWord endpoint, Addr key);
void task_implicit(UWord endpoint, Addr key);
void task_sync(UWord endpoint, UWord kind);
void tasks_resume(void);
void tasks_end_thread(struct thread *t);
Bool task_newest_is_unfinished(void);
void tasks_mark_store(struct instruction *i, Addr address);
void tasks_mark_copy(struct range from, struct range to);
void tasks_guard_devices(void);
Bool tasks_check(struct places *p, struct event *e); // returns whether the access is a mistake
void tasks_forget(struct range range);

// follow.c
extern Bool follows;
void follow_load(struct instruction *i, Addr address);
void follow_store(struct instruction *i, Addr address);
void follow_range(struct range range, Bool writes);
void follow_values(const struct places *p, site reader);
ULong *follow_code(struct range code); // returns where that is to store the number of constructs, plus 1
void follow_record_code(void);

// uses.c. index is that of a statement that gives a temporary its value.
ULong bytes_used(const IRSB *block, Int index); // a bit for each
Bool is_stored(const IRSB *block, Int index);
Bool searches_bytes(const IRSB *block); // as a string function does

// instrument.c
IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout, const VexGuestExtents *extents,
                 const VexArchInfo *host, IRType guest_word, IRType host_word);

#endif
