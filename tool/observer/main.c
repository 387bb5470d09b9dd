// Connects the observer to Valgrind's core, and takes the process's requests.
#include "observer.h"

#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_options.h>

#include "../observer_requests.h"

// The Makefile puts these two in the place of the core's own. The core reads no debug information, which takes
// seconds, and which older versions give up on. Go resolves the addresses.
ULong __wrap_vgPlain_di_notify_mmap(Addr address UNUSED, Bool of_tool UNUSED, Int file UNUSED) { return 0; }

// The core ends the process when this fails.
SysRes __real_vgPlain_am_mmap_anon_float_valgrind(SizeT size);
SysRes __wrap_vgPlain_am_mmap_anon_float_valgrind(SizeT size) {
  SysRes result = __real_vgPlain_am_mmap_anon_float_valgrind(size);
  if (sr_isError(result)) give_up(SEEN_NO_MEMORY);
  return result;
}

// The caller is the runtime, but the access is the program's.
static void access_for_program(struct range range, Bool writes) {
  UWord saved = mode;
  mode = 0;
  access_range(range, writes);
  mode = saved;
}

static void take_task_request(enum request request, const UWord *a) {
  if (request == OBSERVE_TASK_CREATE) task_create(a[0], a[1]);
  if (request == OBSERVE_DEPEND) task_depend(a[0], a[1], a[2]);
  if (request == OBSERVE_SWITCH) task_switch(a[0], a[1], a[2]);
  if (request == OBSERVE_TEAM) task_team(a[0], a[1]);
  if (request == OBSERVE_IMPLICIT) task_implicit(a[0], a[1]);
  if (request == OBSERVE_SYNC) task_sync(a[0], a[1]);
}

static void take_mapping_request(enum request request, const UWord *a) {
  if (a[0] >= DEVICES) return;
  Int device = (Int)a[0];
  struct range host = {a[1], a[3]};
  if (request == OBSERVE_MAP) mapping_add(device, host, a[2]);
  if (request == OBSERVE_MAP_DECLARED) mapping_add_declared(device, host, a[2], a[4] != 0);
  if (request == OBSERVE_UNMAP) mapping_remove_at(device, host.start);
}

static void take_runtimes_request(enum request request, const UWord *a) {
  struct range range = {a[0], a[1]};
  switch (request) {
  case OBSERVE_CONSTRUCT: constructs++; break;
  case OBSERVE_GPU: give_up(SEEN_GPU); break;
  case OBSERVE_SHARED_MEMORY: shares_memory = True; break;
  case OBSERVE_SECTION: memory_name_section(range); break;
  case OBSERVE_FIRSTPRIVATE: access_for_program(range, False); break;
  case OBSERVE_DEVICE_ALLOCATING: running->allocation.for_device = range; break;
  case OBSERVE_DEVICE_ALLOCATED: device_allocated(range); break;
  case OBSERVE_DEVICE_FREEING: device_freeing(a[0]); break;
  case OBSERVE_DECLARE: mapping_declare(range); break;
  case OBSERVE_COPY: on_copy(a[0], a[1], a[2], a[3] != 0); break;
  case OBSERVE_KERNEL:
    access_forget_harmless();
    tasks_guard_devices();
    break;
  case OBSERVE_HOST_COPY:
    access_for_program((struct range){a[0], a[2]}, False);
    access_for_program((struct range){a[1], a[2]}, True);
    break;
  default:
    take_mapping_request(request, a);
    take_task_request(request, a);
  }
}

static UWord take_request(enum request request, const UWord *a) {
  struct range range = {a[0], a[1]};
  switch (request) {
  case OBSERVE_ALLOCATING: return heap_allocating(a[0], a[1]);
  case OBSERVE_ALLOCATED: return heap_allocated(a[0], a[1] != 0, a[2]);
  case OBSERVE_FREEING: return heap_freeing(a[0]);
  case OBSERVE_PROGRESS: return task_newest_is_unfinished() ? work_done + constructs + 1 : 0;
  case OBSERVE_TAKE_SLOT: return journal_take(a[0] != 0);
  case OBSERVE_IS_NEW_CODE: return code_is_new(a[0]);
  case OBSERVE_MMAPPED: heap_mmapped(range); break;
  case OBSERVE_READ: access_range(range, False); break;
  case OBSERVE_WRITE: access_range(range, True); break;
  case OBSERVE_RECEIVED:
    if (follows) follow_range(range, True);
    break;
  case OBSERVE_BLIND: running->blind = a[0] != 0; break;
  case OBSERVE_LEND_SLOT: journal_lend(a[0], (UInt)a[1], (UInt)a[2], a[3]); break;
  case OBSERVE_CODE: code_add(range, (UInt)a[2], a[3] != 0); break;
  case OBSERVE_MODULE: memory_add_module(range); break;
  default:
    if (!has_given_up) take_runtimes_request(request, a);
  }
  return 0;
}

static Bool on_request(ThreadId thread, UWord *arguments, UWord *result) {
  if (arguments[0] >> 16 != OBSERVER_REQUESTS >> 16) return False;
  thread_switch(thread);
  *result = take_request(arguments[0] & 0xffff, arguments + 1);
  return True;
}

static void system_accesses(CorePart part, ThreadId thread, struct range range, Bool writes) {
  if (part != Vg_CoreSysCall) return;
  thread_switch(thread);
  access_range(range, writes);
}

static void on_system_read(CorePart part, ThreadId thread, const HChar *what UNUSED, Addr address, SizeT size) {
  system_accesses(part, thread, (struct range){address, size}, False);
}

static void on_system_write(CorePart part, ThreadId thread, Addr address, SizeT size) {
  system_accesses(part, thread, (struct range){address, size}, True);
}

static void on_mmap(Addr address, SizeT size, Bool read UNUSED, Bool write UNUSED, Bool run UNUSED, ULong info UNUSED) {
  memory_reused((struct range){address, size});
}

static void on_munmap(Addr address, SizeT size) {
  memory_unmapped((struct range){address, size});
  code_forget((struct range){address, size});
}

static void on_resume(ThreadId thread, ULong blocks UNUSED) { thread_switch(thread); }

static void before_signal(ThreadId thread, Int signal UNUSED, Bool on_other_stack UNUSED) {
  thread_switch(thread);
  running->mode_before_signal = mode;
}

static void after_signal(ThreadId thread, Int signal UNUSED) {
  thread_switch(thread);
  mode = running->mode_before_signal;
}

static void in_forked_child(ThreadId thread UNUSED) {
  journal_after_fork();
  notes_after_fork();
  code_forget_numbers();
  arrays_record();
}

static void after_options(void) {
  VG_(clo_vex_control).guest_chase = False; // or a block could go through a call, or into other code
  VG_(atfork)(NULL, NULL, in_forked_child);
}

static Bool take_option(const HChar *option) {
  if (VG_(strcmp)(option, "--follow=yes") && VG_(strcmp)(option, "--follow=no")) return False;
  follows = !VG_(strcmp)(option, "--follow=yes");
  return True;
}

static void print_no_usage(void) {}

static void finish(Int status UNUSED) { journal_finish(); }

static void start(void) {
  VG_(details_name)("omptel");
  VG_(details_description)("the observer of omptel run --accesses");
  VG_(details_copyright_author)("See THIRD-PARTY-NOTICES for its licence.");
  VG_(details_bug_reports_to)("omptel's developers");
  VG_(details_avg_translation_sizeB)(400);
  VG_(basic_tool_funcs)(after_options, instrument, finish);
  VG_(needs_command_line_options)(take_option, print_no_usage, print_no_usage);
  VG_(needs_client_requests)(on_request);
  VG_(track_pre_thread_first_insn)(thread_begin);
  VG_(track_pre_thread_ll_exit)(thread_end);
  VG_(track_start_client_code)(on_resume);
  VG_(track_pre_deliver_signal)(before_signal);
  VG_(track_post_deliver_signal)(after_signal);
  VG_(track_pre_mem_read)(on_system_read);
  VG_(track_post_mem_write)(on_system_write);
  VG_(track_new_mem_mmap)(on_mmap);
  VG_(track_die_mem_munmap)(on_munmap);
}

VG_DETERMINE_INTERFACE_VERSION(start)
