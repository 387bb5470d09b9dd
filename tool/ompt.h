// The OMPT callbacks, as start.c and register.go see them. ompt_callbacks.h has
// what the ompt_* files share among themselves.
#ifndef OMPTEL_OMPT_H
#define OMPTEL_OMPT_H

#include "base.h"
#include "ompt_spec.h"

#pragma GCC visibility push(hidden)

// ompt_register.c: the table from which Go or C registers the callbacks.
struct callback {
  int event;
  int instead_of; // register only if this event was refused
  entry_point function;
  bool wanted;
  int answer; // of ompt_set_callback; 0 if it was not asked
};
extern struct callback callbacks[];
extern const int callback_count;
void callbacks_choose(const char *runtime);
void callbacks_register(lookup_fn lookup);
void callbacks_record_answers(int registrar);

// ompt_accesses.c, only under the observer
void accesses_init(void);
void accesses_close(void);
void accesses_after_fork(void);

// ompt_check.c
void check_init(void);
void check_after_fork(void);

// ompt_context.c
void context_init(lookup_fn lookup);
void plugins_keep_loaded(void);
bool called_by_loader_or_libc(void); // whether those called the runtime, and not the program

// ompt_early.c
bool early_start_begins(void); // false if the tool would crash the program
void early_start_ends(void);
void *open_beside_library(const char *name, int flags); // by dlopen

// ompt_control.c
extern bool pause_seen; // recording was paused at some time; a flag that orders no other memory
void control_record_pause_locked(void);

// ompt_device.c
void devices_record_locked(void);
extern void (*on_device_teardown)(int device); // called before a device is finalized

// ompt_hash.c
void hash_init(void);

// ompt_items.c
void items_init(void);

// ompt_latecomers.c
void latecomers_hold(void);
void latecomers_await(void); // holds them too, but first lets the regions end that are under way
void latecomers_release_for_destructors(void);
void latecomers_release_soon(void);
void latecomers_count_as_late(void); // those that are held now
void latecomers_after_fork(void);

// ompt_mpi.c
void mpi_init(void);
void mpi_close(void); // records the polls that the calling thread has open

// ompt_target.c
extern bool offload_seen;              // a flag that orders no other memory
extern void (*on_first_offload)(void); // called by the thread that sets offload_seen

#pragma GCC visibility pop

#endif
