// Package ompt holds the values of the OpenMP tool interface that records
// carry. The comment beside each names it in omp-tools.h, and
// test/e2e/ompt_test.go holds the two together. The package imports nothing.
package ompt

// Endpoint says which end of a scope a record marks.
type Endpoint uint8

// The endpoints.
const (
	Instant  Endpoint = 0 // not in OMPT: the record marks a moment
	Begin    Endpoint = 1 // ompt_scope_begin
	End      Endpoint = 2 // ompt_scope_end
	BeginEnd Endpoint = 3 // ompt_scope_beginend
)

// TargetKind is the construct that a region comes from.
type TargetKind uint64

// The kinds of region.
const (
	Target          TargetKind = 1  // ompt_target
	EnterData       TargetKind = 2  // ompt_target_enter_data
	ExitData        TargetKind = 3  // ompt_target_exit_data
	Update          TargetKind = 4  // ompt_target_update
	TargetNowait    TargetKind = 9  // ompt_target_nowait
	EnterDataNowait TargetKind = 10 // ompt_target_enter_data_nowait
	ExitDataNowait  TargetKind = 11 // ompt_target_exit_data_nowait
	UpdateNowait    TargetKind = 12 // ompt_target_update_nowait
)

// Optype is the type of a data operation.
type Optype uint32

// The types of data operation.
const (
	NoOptype     Optype = 0  // not in OMPT: a kernel, where a data operation could stand
	Alloc        Optype = 1  // ompt_target_data_alloc
	ToDevice     Optype = 2  // ompt_target_data_transfer_to_device
	FromDevice   Optype = 3  // ompt_target_data_transfer_from_device
	Delete       Optype = 4  // ompt_target_data_delete
	Associate    Optype = 5  // ompt_target_data_associate
	Disassociate Optype = 6  // ompt_target_data_disassociate
	Transfer     Optype = 7  // from OpenMP 6.0: ompt_target_data_transfer
	Memset       Optype = 8  // from OpenMP 6.0: ompt_target_data_memset
	TransferRect Optype = 9  // from OpenMP 6.0: ompt_target_data_transfer_rect
	AllocAsync   Optype = 17 // ompt_target_data_alloc_async
)

// Plain returns the type that an _async one is a form of, or else the type itself.
func (o Optype) Plain() Optype {
	const async = AllocAsync - Alloc
	if o >= AllocAsync && o <= TransferRect+async {
		return o - async
	}
	return o
}

// TaskFlags describe a task.
type TaskFlags uint64

// The flags of a task.
const (
	TaskInitial    TaskFlags = 0x1       // ompt_task_initial
	TaskExplicit   TaskFlags = 0x4       // ompt_task_explicit
	TaskTarget     TaskFlags = 0x8       // ompt_task_target
	TaskTaskwait   TaskFlags = 0x10      // ompt_task_taskwait
	TaskUndeferred TaskFlags = 0x8000000 // ompt_task_undeferred
)

// TaskStatus says why a thread left a task.
type TaskStatus uint64

// The statuses with which a task's own code has ended.
const (
	TaskComplete TaskStatus = 1 // ompt_task_complete
	TaskCancel   TaskStatus = 3 // ompt_task_cancel
	TaskDetach   TaskStatus = 4 // ompt_task_detach
)

// ParallelFlags describe a parallel region.
type ParallelFlags uint64

// The flags of a parallel region.
const (
	ParallelLeague ParallelFlags = 0x40000000 // ompt_parallel_league
)

// DependenceType is the kind of an item in a depend clause.
type DependenceType uint64

// The types of dependence that differ from out and inout.
const (
	DependIn             DependenceType = 1  // ompt_dependence_type_in
	DependMutexInOutSet  DependenceType = 4  // ompt_dependence_type_mutexinoutset
	DependInOutSet       DependenceType = 7  // ompt_dependence_type_inoutset
	DependOutAllMemory   DependenceType = 34 // ompt_dependence_type_out_all_memory
	DependInOutAllMemory DependenceType = 35 // ompt_dependence_type_inout_all_memory
)

// SyncKind is the construct at which a task waits.
type SyncKind uint64

// The kinds of wait that a user writes.
const (
	SyncBarrier          SyncKind = 1 // ompt_sync_region_barrier
	SyncBarrierExplicit  SyncKind = 3 // ompt_sync_region_barrier_explicit
	SyncTaskwait         SyncKind = 5 // ompt_sync_region_taskwait
	SyncTaskgroup        SyncKind = 6 // ompt_sync_region_taskgroup
	SyncBarrierWorkshare SyncKind = 8 // ompt_sync_region_barrier_implicit_workshare
)

// Callback is an event for which a tool can register.
type Callback uint64

// The callbacks whose registration matters to a reader.
const (
	CallbackTaskSchedule     Callback = 6  // ompt_callback_task_schedule
	CallbackDataOp           Callback = 9  // ompt_callback_target_data_op
	CallbackDeviceInitialize Callback = 12 // ompt_callback_device_initialize
	CallbackDataOpEMI        Callback = 34 // ompt_callback_target_data_op_emi
)

// SetResult is a runtime's answer to a registration.
type SetResult uint64

// An answer below this one means that no call will come.
const (
	SetSometimes SetResult = 3 // ompt_set_sometimes
)

// Command is the first argument of omp_control_tool.
type Command uint64

// The standard commands.
const (
	ControlStart Command = 1 // omp_control_tool_start
	ControlPause Command = 2 // omp_control_tool_pause
	ControlFlush Command = 3 // omp_control_tool_flush
	ControlEnd   Command = 4 // omp_control_tool_end
)
