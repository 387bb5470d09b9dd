// What the recorder must know about particular OpenMP runtimes. A quirk that
// can wait until the journal is read belongs in correlate/ instead.
#ifndef OMPTEL_OMPT_QUIRKS_H
#define OMPTEL_OMPT_QUIRKS_H

#include <string.h>

#include "base.h"
#include "ompt_spec.h"
#include "runtime_libraries.h"

// Intel 2022 and 2023 call the non-EMI data operation callback with an extra
// leading argument, so it is not registered there.
static inline bool non_emi_data_op_is_broken(const char *runtime) {
  return runtime && strstr(runtime, "Intel");
}

// LLVM finalizes the tool at a hard pause (omp_pause_resource_all). The program
// can then offload again, and the tool is told nothing.
static inline bool goes_silent_after_hard_pause(const char *runtime) {
  return runtime && strstr(runtime, "LLVM OMP version");
}

// LLVM's host plugin reports this device type. Its copies are done when their callback ends.
static inline bool is_host_plugin_type(const char *type) { return !strcmp(type, "generic-64bit"); }

// LLVM's CUDA plugin names the architecture, as in sm_90. Other runtimes may name the maker.
static inline bool is_nvidia_type(const char *type) {
  return !strncmp(type, "sm_", 3) || strcasestr(type, "nvidia") || strcasestr(type, "cuda");
}

// LLVM's AMDGPU plugin and ROCm's name it too, as in gfx90a.
static inline bool is_amd_type(const char *type) { return !strncmp(type, "gfx", 3); }

// LLVM reports this routine's pinned host memory as an allocation on the device.
// omp_alloc calls it too, for llvm_omp_target_host_mem_alloc.
static inline bool is_pinned_allocator(const char *function) {
  return function && !strcmp(function, "llvm_omp_target_alloc_host");
}

// Both sides may use the memory of these.
static inline bool is_shared_allocator(const char *function) {
  return is_pinned_allocator(function) || (function && !strcmp(function, "llvm_omp_target_alloc_shared"));
}

// Newer versions of ROCm flush by themselves when a library is unloaded, and free their tracing
// before they finalize a device. ompt_flush_trace and ompt_stop_trace then follow a null pointer.
static inline bool may_free_tracing_before_finalize(const char *type) { return is_amd_type(type); }

static inline bool is_runtime_library(const char *path) {
  static const char *const prefixes[] = {RUNTIME_LIBRARIES};
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  for (size_t i = 0; i < COUNT(prefixes); i++)
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return true;
  return false;
}

// Up to LLVM 18, libomp flags a target task only as explicit and untied. Few other tasks are untied, and correlate/
// tells those apart. Every release gives the same version, but this function came with 19.
#define FUNCTION_OF_LLVM_19 "__kmpc_dispatch_deinit"
static inline bool may_hide_target_tasks(const char *library) { return strstr(library, "/libomp.so"); }

// From LLVM 19 on, libomptarget starts only when a program registers an image, or calls this. See ompt_early.c.
#define STARTER_OF_LLVM_19 "__tgt_rtl_init"

// LLVM 18 unloads these, and then calls into them to finalize any tool.
static inline bool is_unloaded_too_early(const char *library) {
  return strstr(library, "/libomptarget.rtl.") || strstr(library, "/libomptarget.so.18");
}

// LLVM runs `target depend` without nowait as two tasks: a taskwait that has the
// dependences, and then a plain task with the region. This bit in the data of
// their parent says that its last child was such a wait.
#define TASK_WAITED (UINT64_C(1) << 63)

INLINE void mark_depend_wait(tool_data *parent, int child_flags) {
  if (parent && child_flags & OMPT_TASK_TASKWAIT) parent->value |= TASK_WAITED;
}

// Whether the parent's new child follows such a wait. Clears the bit.
INLINE bool take_depend_wait(tool_data *parent) {
  if (!parent || !(parent->value & TASK_WAITED)) return false;
  parent->value &= ~TASK_WAITED;
  return true;
}

// LLVM names a copy's direction in its type. Runtimes of OpenMP 6.0 may send a
// plain transfer, and then the source's device tells. The host's own number
// differs between runtimes, so the host is whatever was not initialized as a device.
INLINE bool is_copy(int optype) {
  int plain = optype & ~OMPT_OP_ASYNC;
  return plain == OMPT_OP_TO_DEVICE || plain == OMPT_OP_FROM_DEVICE || plain == OMPT_OP_TRANSFER;
}

INLINE bool moves_data(int optype) {
  int plain = optype & ~OMPT_OP_ASYNC;
  return is_copy(optype) || plain == OMPT_OP_MEMSET || plain == OMPT_OP_TRANSFER_RECT;
}

// LLVM after 22 may carry out a memset by a copy, which it reports inside it.
INLINE bool may_hold_a_copy(int optype) { return (optype & ~OMPT_OP_ASYNC) == OMPT_OP_MEMSET; }

INLINE bool is_copy_from_device(int optype, int src_device, bool (*is_device)(int)) {
  int plain = optype & ~OMPT_OP_ASYNC;
  return plain == OMPT_OP_FROM_DEVICE || (plain == OMPT_OP_TRANSFER && is_device(src_device));
}

// flang's descriptor of an array or a pointer has its version after the address and the element's
// length, and then its rank. Returns the size of the one that is here, or 0.
enum { DESCRIPTOR_HEAD = 24 };
static inline size_t fortran_descriptor_size(const uint8_t *bytes) {
  enum { VERSION = 16, RANK = 20, FLAGS = 23, DIMENSION = 24, ADDENDUM = 16 };
  uint32_t version;
  memcpy(&version, bytes + VERSION, sizeof version);
  if ((version != 20180515 && version != 20240719) || bytes[RANK] > 15) return 0;
  return DESCRIPTOR_HEAD + DIMENSION * (size_t)bytes[RANK] + (bytes[FLAGS] & 1 ? ADDENDUM : 0);
}

// flang maps the descriptor of a procedure's array along with the data, and leaves it mapped when that returns.
static inline bool is_fortran_descriptor(const uint8_t *bytes, size_t size) {
  return size >= DESCRIPTOR_HEAD && fortran_descriptor_size(bytes) >= size;
}

// LLVM leaves a task's enter frame NULL, or pointing into the stack of the thread
// that made the task. So it is valid only inside the stack that was just walked.
static inline bool enter_frame_is_valid(uintptr_t frame, uintptr_t innermost, uintptr_t outermost) {
  return frame >= innermost && frame < outermost;
}

// AMD's versions give device records the number of either form of a callback, EMI or not.
static inline bool is_kernel_record(int type) { return type == OMPT_SUBMIT || type == OMPT_SUBMIT_EMI; }

static inline bool is_data_op_record(int type) {
  return type == OMPT_DATA_OP || type == OMPT_DATA_OP_EMI;
}

// So tracing is enabled under all of those numbers.
#define DEVICE_RECORD_TYPES {OMPT_DATA_OP, OMPT_SUBMIT, OMPT_DATA_OP_EMI, OMPT_SUBMIT_EMI}

#endif
