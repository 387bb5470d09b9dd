// omptel's own OMPT declarations agree with LLVM's header.
// RUN: clang-22 -fsyntax-only -Wall -Wextra -Werror -Wno-deprecated-declarations -iquote %root/tool %s
#include <omp-tools.h>
#include <omp.h>

#include "ompt_spec.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_FIELD(ours, field, theirs, other) SAME(offsetof(ours, field), offsetof(theirs, other))

SAME(OMPT_PARALLEL_BEGIN, ompt_callback_parallel_begin);
SAME(OMPT_PARALLEL_END, ompt_callback_parallel_end);
SAME(OMPT_TASK_CREATE, ompt_callback_task_create);
SAME(OMPT_TASK_SCHEDULE, ompt_callback_task_schedule);
SAME(OMPT_IMPLICIT_TASK, ompt_callback_implicit_task);
SAME(OMPT_TARGET, ompt_callback_target);
SAME(OMPT_DATA_OP, ompt_callback_target_data_op);
SAME(OMPT_SUBMIT, ompt_callback_target_submit);
SAME(OMPT_CONTROL_TOOL, ompt_callback_control_tool);
SAME(OMPT_DEVICE_INITIALIZE, ompt_callback_device_initialize);
SAME(OMPT_DEVICE_FINALIZE, ompt_callback_device_finalize);
SAME(OMPT_DEVICE_LOAD, ompt_callback_device_load);
SAME(OMPT_SYNC_REGION_WAIT, ompt_callback_sync_region_wait);
SAME(OMPT_DEPENDENCES, ompt_callback_dependences);
SAME(OMPT_SYNC_REGION, ompt_callback_sync_region);
SAME(OMPT_TARGET_EMI, ompt_callback_target_emi);
SAME(OMPT_DATA_OP_EMI, ompt_callback_target_data_op_emi);
SAME(OMPT_SUBMIT_EMI, ompt_callback_target_submit_emi);
SAME(OMPT_SET_SOMETIMES, ompt_set_sometimes);
SAME(OMPT_TARGET_NOWAIT, ompt_target_nowait);
SAME(OMPT_BEGIN, ompt_scope_begin);
SAME(OMPT_END, ompt_scope_end);
SAME(OMPT_BEGINEND, ompt_scope_beginend);
SAME(OMPT_OP_DELETE, ompt_target_data_delete);
SAME(OMPT_OP_ALLOC, ompt_target_data_alloc);
SAME(OMPT_OP_TO_DEVICE, ompt_target_data_transfer_to_device);
SAME(OMPT_OP_FROM_DEVICE + OMPT_OP_ASYNC, ompt_target_data_transfer_from_device_async);
SAME(OMPT_DEPEND_IN, ompt_dependence_type_in);
SAME(OMPT_DEPEND_INOUTSET, ompt_dependence_type_inoutset);
SAME(OMPT_DEPEND_ALL_MEMORY, ompt_dependence_type_out_all_memory);
SAME(OMPT_TASK_EARLY_FULFILL, ompt_task_early_fulfill);
SAME(OMPT_TASK_YIELD, ompt_task_yield);
SAME(OMPT_TASK_SWITCH, ompt_task_switch);
SAME(OMPT_TASK_INITIAL, ompt_task_initial);
SAME(OMPT_TASK_EXPLICIT, ompt_task_explicit);
SAME(OMPT_TASK_UNDEFERRED, ompt_task_undeferred);
SAME(OMPT_TASK_TARGET, ompt_task_target);
SAME(OMPT_TASK_UNTIED, ompt_task_untied);
SAME(OMPT_TASK_TASKWAIT, ompt_task_taskwait);
SAME(OMPT_CONTROL_START, omp_control_tool_start);
SAME(OMPT_CONTROL_PAUSE, omp_control_tool_pause);
SAME(OMPT_CONTROL_FLUSH, omp_control_tool_flush);
SAME(OMPT_CONTROL_END, omp_control_tool_end);
SAME(OMPT_CONTROL_SUCCESS, omp_control_tool_success);
SAME(OMPT_CONTROL_IGNORED, omp_control_tool_ignored);
SAME(OMPT_SYNC_TASKWAIT, ompt_sync_region_taskwait);
SAME(OMPT_SYNC_TASKGROUP, ompt_sync_region_taskgroup);
SAME(OMPT_SYNC_REDUCTION, ompt_sync_region_reduction);
SAME(OMPT_DEPEND_SOURCE, ompt_dependence_type_source);
SAME(OMPT_DEPEND_SINK, ompt_dependence_type_sink);
SAME(OMPT_FRAME_APPLICATION, ompt_frame_application);

SAME(sizeof(tool_data), sizeof(ompt_data_t));
SAME(sizeof(dependence), sizeof(ompt_dependence_t));
SAME_FIELD(dependence, type, ompt_dependence_t, dependence_type);
SAME_FIELD(task_frame, enter_frame, ompt_frame_t, enter_frame);
SAME_FIELD(task_frame, enter_frame_flags, ompt_frame_t, enter_frame_flags);
SAME_FIELD(start_result, finalize, ompt_start_tool_result_t, finalize);
SAME_FIELD(start_result, data, ompt_start_tool_result_t, tool_data);
SAME_FIELD(device_record, time, ompt_record_ompt_t, time);
SAME_FIELD(device_record, data_op.host_op_id, ompt_record_ompt_t, record.target_data_op.host_op_id);
SAME_FIELD(device_record, data_op.optype, ompt_record_ompt_t, record.target_data_op.optype);
SAME_FIELD(device_record, data_op.end_time, ompt_record_ompt_t, record.target_data_op.end_time);
SAME_FIELD(device_record, kernel.host_op_id, ompt_record_ompt_t, record.target_kernel.host_op_id);
SAME_FIELD(device_record, kernel.granted_teams, ompt_record_ompt_t, record.target_kernel.granted_num_teams);
SAME_FIELD(device_record, kernel.end_time, ompt_record_ompt_t, record.target_kernel.end_time);
