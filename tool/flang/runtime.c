// libomptel-flang.a, which a user links into a Fortran program's image for LLVM's host plugin. flang compiles that
// image with calls of the GPUs' device runtime, which libomp lacks. These run each kernel as one team of one thread.
//
// For the rest, such as reductions, barriers and tasks, flang calls libomp. Those act on the calling thread's team,
// so here that team never has a second thread.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// libomp's ident_t, a place in the source.
struct ident {
  int32_t reserved, flags, more_reserved[2];
  const char *text;
};

int32_t __kmpc_global_thread_num(struct ident *place);
void __kmpc_serialized_parallel(struct ident *place, int32_t thread);
void __kmpc_end_serialized_parallel(struct ident *place, int32_t thread);
int omp_get_num_threads(void);
int omp_get_num_teams(void);

// Only the image's own code may find these.
#pragma GCC visibility push(hidden)

static struct ident nowhere = {.flags = 2, .text = ";unknown;unknown;0;0;;"};

// A bit for each kernel that the thread is in, the innermost lowest: whether it has left a team of the host's.
static __thread uint64_t left_team;

__attribute__((noreturn)) static void refuse(const char *what) {
  fprintf(stderr, "omptel: libomptel-flang.a cannot run %s\n", what);
  abort();
}

// A kernel runs on the thread that launched it, which may be in a parallel region or be one of libomp's helpers for
// nowait. A barrier or a reduction would then wait for that team's other threads.
int32_t __kmpc_target_init(void) {
  enum { RUN_THE_KERNEL = -1 };
  if (omp_get_num_teams() > 1) refuse("a target region inside a teams region of the host: give that one team");
  bool in_team = omp_get_num_threads() > 1;
  left_team = left_team << 1 | in_team;
  if (in_team) __kmpc_serialized_parallel(&nowhere, __kmpc_global_thread_num(&nowhere));
  return RUN_THE_KERNEL;
}

void __kmpc_target_deinit(void) {
  if (left_team & 1) __kmpc_end_serialized_parallel(&nowhere, __kmpc_global_thread_num(&nowhere));
  left_team >>= 1;
}

// libomp's would say that the kernel runs on the host.
int omp_is_initial_device(void) { return 0; }

typedef void parallel_body(int32_t *thread, int32_t *number_in_team, void *captured);

// flang gathers all that a region captures in one structure, and passes no argument if there is nothing.
void __kmpc_parallel_60(struct ident *place, int32_t thread, int32_t condition, int32_t threads, int32_t binding,
                        parallel_body *body, void *wrapper, void **arguments, int64_t count, int32_t strict) {
  (void)binding, (void)wrapper;
  if (count > 1) refuse("a parallel region with several arguments: compile it with flang 22");
  if (strict && condition && threads > 1) refuse("a parallel region on several threads: remove the strict modifier");
  int32_t number_in_team = 0;
  __kmpc_serialized_parallel(place, thread);
  body(&thread, &number_in_team, count ? arguments[0] : NULL);
  __kmpc_end_serialized_parallel(place, thread);
}

// The further arguments of a loop say how to share its iterations out, which one thread need not know.
#define LOOP(name, counter)                                                                       \
  void name(struct ident *place, void (*body)(counter, void *), void *captured, counter count) { \
    (void)place;                                                                                  \
    for (counter i = 0; i < count; i++) body(i, captured);                                        \
  }

LOOP(__kmpc_for_static_loop_4u, uint32_t)
LOOP(__kmpc_for_static_loop_8u, uint64_t)
LOOP(__kmpc_distribute_static_loop_4u, uint32_t)
LOOP(__kmpc_distribute_static_loop_8u, uint64_t)
LOOP(__kmpc_distribute_for_static_loop_4u, uint32_t)
LOOP(__kmpc_distribute_for_static_loop_8u, uint64_t)

#pragma GCC visibility pop
