// Code generated from internal/journal/schema by go generate. DO NOT EDIT.

package journal

import "omptel/internal/journal/ompt"

// The types of record.
const (
	Target       Type = 1  // a target construct
	Submit       Type = 2  // the launch of a kernel
	Task         Type = 3  // the creation of a task
	DataOp       Type = 4  // an allocation, a copy, or another data operation
	Depend       Type = 8  // one item of a depend clause
	Stack        Type = 9  // a call stack of the thread
	Parallel     Type = 10 // a parallel region
	Implicit     Type = 11 // an implicit task
	Switch       Type = 12 // a thread's move from one task to another
	Wait         Type = 13 // a task's wait at a barrier, taskwait or taskgroup
	Module       Type = 14 // a program or library
	Site         Type = 15 // the address that a site's number stands for
	Device       Type = 16 // a device's initialize and finalize
	Load         Type = 17 // the loading of an image
	Register     Type = 18 // the registration of a callback
	Control      Type = 19 // a call of omp_control_tool
	State        Type = 20 // a step in the recording's end
	Join         Type = 21 // the end of a wait for the regions so far
	Content      Type = 22 // the hash of what a copy carried, or a step of `OMPTEL_CHECK`
	Tracing      Type = 23 // the time in which a device sends records
	Clock        Type = 24 // a reading of a device's clock
	DeviceOp     Type = 25 // a device's own times of an operation
	Delivered    Type = 26 // the time up to which a device has delivered the records of its work
	DriverCall   Type = 27 // a call by which an operation gave work to a GPU's driver
	CuptiAttempt Type = 28 // what came of the attempt to use CUPTI
	Range        Type = 29 // a range that the program has named, or without an endpoint a note on ranges
	Item         Type = 30 // one thing that the thread's newest region maps, as libomptel-names.so saw it
	Array        Type = 31 // the time in which the observer knows host memory as one array, with a begin only on the heap
	Access       Type = 32 // like reads or writes that the observer has seen
	HsaAttempt   Type = 33 // what came of the attempt to use the HSA runtime's profiling
	Declared     Type = 34 // a declare target variable or a requirement of a module that is loaded, as libomptel-names.so saw it
	Mpi          Type = 35 // a call of MPI, or a run of like polls; without an endpoint, how far that has got
)

// variantOf gives the type that a stored number means, where that is another.
var variantOf = [Gap]Type{5: DataOp, 6: DataOp, 7: DataOp}

// Role is what a site's address points to.
type Role uint64

// The values of Role.
const (
	RoleCall   Role = 0
	RolePragma Role = 1
	RoleGlobal Role = 2
	RoleName   Role = 3
	RoleData   Role = 4
	RoleCode   Role = 5
)

// Registrar is the language that registered a callback.
type Registrar uint64

// The values of Registrar.
const (
	RegistrarGo Registrar = 1
	RegistrarC  Registrar = 2
)

// Stage is how far a recording's end has come.
type Stage uint64

// The values of Stage.
const (
	StageFinalized Stage = 1
	StageStopped   Stage = 2
	StageClosed    Stage = 3
)

// Cupti is what came of the attempt to use CUPTI.
type Cupti uint64

// The values of Cupti.
const (
	CuptiUsed       Cupti = 1
	CuptiOff        Cupti = 2
	CuptiNoDriver   Cupti = 3
	CuptiNotFound   Cupti = 4
	CuptiUnloadable Cupti = 5
	CuptiTooNew     Cupti = 6
	CuptiTaken      Cupti = 7
	CuptiFailed     Cupti = 8
	CuptiForked     Cupti = 9
)

// Hsa is what came of the attempt to use the HSA runtime's profiling.
type Hsa uint64

// The values of Hsa.
const (
	HsaUsed         Hsa = 1
	HsaOff          Hsa = 2
	HsaNotLoaded    Hsa = 3
	HsaTaken        Hsa = 4
	HsaUnknown      Hsa = 5
	HsaOtherRuntime Hsa = 6
	HsaFailed       Hsa = 7
	HsaForked       Hsa = 8
)

// Driver is whose records give a device's times, where OMPT's do not.
type Driver uint64

// The values of Driver.
const (
	DriverNone  Driver = 0
	DriverCupti Driver = 1
	DriverHsa   Driver = 2
)

// Step is what a range record says.
type Step uint64

// The values of Step.
const (
	StepPush    Step = 1
	StepStart   Step = 2
	StepAbandon Step = 3
	StepEnter   Step = 4
	StepInherit Step = 5
	StepStray   Step = 6
	StepExcess  Step = 7
	StepEarly   Step = 8
	StepUnnamed Step = 9
)

// Check is a step in the life of a mapping that is checked, or why it could not be.
type Check uint64

// The values of Check.
const (
	CheckMapped     Check = 1
	CheckGlobal     Check = 2
	CheckUnmapped   Check = 3
	CheckToDevice   Check = 4
	CheckFromDevice Check = 5
	CheckArrived    Check = 6
	CheckFetched    Check = 7
	CheckBypassed   Check = 8
	CheckGiven      Check = 9
	CheckEntered    Check = 10
	CheckExited     Check = 11
	CheckNoMemory   Check = 12
	CheckGone       Check = 13
	CheckRefused    Check = 14
	CheckUnawaited  Check = 15
	CheckBegun      Check = 16
	CheckDeclared   Check = 17
	CheckInModule   Check = 18
	CheckFreed      Check = 19
	CheckReturned   Check = 20
)

// Seen is what the observer has seen, or why it could not.
type Seen uint64

// The values of Seen.
const (
	SeenNeedToDevice       Seen = 1
	SeenNeedToHost         Seen = 2
	SeenStale              Seen = 3
	SeenDropped            Seen = 4
	SeenUnset              Seen = 5
	SeenLost               Seen = 6
	SeenOutside            Seen = 7
	SeenUnmapped           Seen = 8
	SeenTooLong            Seen = 9
	SeenHostPointer        Seen = 10
	SeenDevicePointer      Seen = 11
	SeenFreed              Seen = 12
	SeenReturned           Seen = 13
	SeenUnawaited          Seen = 14
	SeenUnknownInstruction Seen = 15
	SeenNoMemory           Seen = 16
	SeenNoRoom             Seen = 17
	SeenGpu                Seen = 18
	SeenRestored           Seen = 19
	SeenHostRead           Seen = 20
	SeenHostWrite          Seen = 21
	SeenKernelWrite        Seen = 22
	SeenValues             Seen = 23
	SeenFirstMapped        Seen = 24
	SeenRan                Seen = 25
)

// TargetFields names the fields of a target construct.
// An end has only the first 2.
type TargetFields Fields

// Target returns the fields of a record whose type is Target.
func (r *Record) Target() *TargetFields { return (*TargetFields)(&r.Fields) }

func (f *TargetFields) ID() uint64            { return f[0] }
func (f *TargetFields) Kind() ompt.TargetKind { return ompt.TargetKind(f[1]) }
func (f *TargetFields) Site() uint32          { return uint32(f[2]) }
func (f *TargetFields) Device() int32         { return int32(f[3]) }
func (f *TargetFields) Task() uint64          { return f[4] }
func (f *TargetFields) TargetTask() uint64    { return f[5] }
func (f *TargetFields) Stack() uint32         { return uint32(f[6]) }

// SubmitFields names the fields of the launch of a kernel.
// An end has only the first 1.
type SubmitFields Fields

// Submit returns the fields of a record whose type is Submit.
func (r *Record) Submit() *SubmitFields { return (*SubmitFields)(&r.Fields) }

func (f *SubmitFields) ID() uint64     { return f[0] }
func (f *SubmitFields) Region() uint64 { return f[1] }
func (f *SubmitFields) Teams() uint32  { return uint32(f[2]) } // as requested

// TaskFields names the fields of the creation of a task.
type TaskFields Fields

// Task returns the fields of a record whose type is Task.
func (r *Record) Task() *TaskFields { return (*TaskFields)(&r.Fields) }

func (f *TaskFields) ID() uint64            { return f[0] }
func (f *TaskFields) Parent() uint64        { return f[1] }
func (f *TaskFields) Flags() ompt.TaskFlags { return ompt.TaskFlags(f[2]) }
func (f *TaskFields) Site() uint32          { return uint32(f[3]) }
func (f *TaskFields) Stack() uint32         { return uint32(f[4]) }

// DataOpFields names the fields of an allocation, a copy, or another data operation.
// An end has only the first 3.
type DataOpFields Fields

// DataOp returns the fields of a record whose type is DataOp.
func (r *Record) DataOp() *DataOpFields { return (*DataOpFields)(&r.Fields) }

func (f *DataOpFields) ID() uint64          { return f[0] }
func (f *DataOpFields) Dest() uint64        { return f[1] }
func (f *DataOpFields) Optype() ompt.Optype { return ompt.Optype(f[2]) }
func (f *DataOpFields) Region() uint64      { return f[3] }
func (f *DataOpFields) Src() uint64         { return f[4] }
func (f *DataOpFields) Bytes() uint64       { return f[5] }
func (f *DataOpFields) Site() uint32        { return uint32(f[6]) }
func (f *DataOpFields) SrcDevice() int32    { return int32(f[7]) }
func (f *DataOpFields) DestDevice() int32   { return int32(f[8]) }
func (f *DataOpFields) Task() uint64        { return f[9] }          // only outside a region
func (f *DataOpFields) Variable() uint32    { return uint32(f[10]) } // the site that names it, or of the piece of data that holds it
func (f *DataOpFields) Hashed() bool        { return f[11] != 0 }    // a content record may follow
func (f *DataOpFields) Pinned() bool        { return f[12] != 0 }    // it allocates pinned host memory
func (f *DataOpFields) Stack() uint32       { return uint32(f[13]) } // only outside a region
func (f *DataOpFields) MapType() uint64     { return f[14] }         // of its item; 0 if it has none

// DependFields names the fields of one item of a depend clause.
type DependFields Fields

// Depend returns the fields of a record whose type is Depend.
func (r *Record) Depend() *DependFields { return (*DependFields)(&r.Fields) }

func (f *DependFields) Task() uint64              { return f[0] }
func (f *DependFields) Address() uint64           { return f[1] }
func (f *DependFields) Type() ompt.DependenceType { return ompt.DependenceType(f[2]) }

// StackFields names the fields of a call stack of the thread.
type StackFields Fields

// Stack returns the fields of a record whose type is Stack.
func (r *Record) Stack() *StackFields { return (*StackFields)(&r.Fields) }

func (f *StackFields) Number() uint32 { return uint32(f[0]) } // by which the thread's later records name it; 0 if it is that of the next region or task
func (f *StackFields) Cut() bool      { return f[1] != 0 }    // its outer calls are missing

// ParallelFields names the fields of a parallel region.
// An end has only the first 1.
type ParallelFields Fields

// Parallel returns the fields of a record whose type is Parallel.
func (r *Record) Parallel() *ParallelFields { return (*ParallelFields)(&r.Fields) }

func (f *ParallelFields) ID() uint64                { return f[0] }
func (f *ParallelFields) Task() uint64              { return f[1] }
func (f *ParallelFields) Flags() ompt.ParallelFlags { return ompt.ParallelFlags(f[2]) }
func (f *ParallelFields) Site() uint32              { return uint32(f[3]) }

// ImplicitFields names the fields of an implicit task.
// An end has only the first 1.
type ImplicitFields Fields

// Implicit returns the fields of a record whose type is Implicit.
func (r *Record) Implicit() *ImplicitFields { return (*ImplicitFields)(&r.Fields) }

func (f *ImplicitFields) Task() uint64          { return f[0] }
func (f *ImplicitFields) Parallel() uint64      { return f[1] }
func (f *ImplicitFields) Flags() ompt.TaskFlags { return ompt.TaskFlags(f[2]) }
func (f *ImplicitFields) Threads() uint32       { return uint32(f[3]) }

// SwitchFields names the fields of a thread's move from one task to another.
type SwitchFields Fields

// Switch returns the fields of a record whose type is Switch.
func (r *Record) Switch() *SwitchFields { return (*SwitchFields)(&r.Fields) }

func (f *SwitchFields) Prior() uint64           { return f[0] }
func (f *SwitchFields) Status() ompt.TaskStatus { return ompt.TaskStatus(f[1]) }
func (f *SwitchFields) Next() uint64            { return f[2] }

// WaitFields names the fields of a task's wait at a barrier, taskwait or taskgroup.
type WaitFields Fields

// Wait returns the fields of a record whose type is Wait.
func (r *Record) Wait() *WaitFields { return (*WaitFields)(&r.Fields) }

func (f *WaitFields) Task() uint64        { return f[0] }
func (f *WaitFields) Kind() ompt.SyncKind { return ompt.SyncKind(f[1]) }
func (f *WaitFields) Site() uint32        { return uint32(f[2]) }

// ModuleFields names the fields of a program or library.
type ModuleFields Fields

// Module returns the fields of a record whose type is Module.
func (r *Record) Module() *ModuleFields { return (*ModuleFields)(&r.Fields) }

func (f *ModuleFields) Number() uint64  { return f[0] }
func (f *ModuleFields) Size() int64     { return int64(f[1]) } // of the file
func (f *ModuleFields) Modified() int64 { return int64(f[2]) } // in Unix nanoseconds
func (f *ModuleFields) Image() uint64   { return f[3] }        // if it is a device's image: where that lies in this file's module

// SiteFields names the fields of the address that a site's number stands for.
type SiteFields Fields

// Site returns the fields of a record whose type is Site.
func (r *Record) Site() *SiteFields { return (*SiteFields)(&r.Fields) }

func (f *SiteFields) Number() uint32  { return uint32(f[0]) }
func (f *SiteFields) Module() uint64  { return f[1] }
func (f *SiteFields) Offset() uint64  { return f[2] }
func (f *SiteFields) Role() Role      { return Role(f[3]) }
func (f *SiteFields) Address() uint64 { return f[4] } // at which a piece of data starts in the process
func (f *SiteFields) Bytes() uint64   { return f[5] } // of that piece; or of code, whose each next byte has a number that is 2 higher

// DeviceFields names the fields of a device's initialize and finalize.
type DeviceFields Fields

// Device returns the fields of a record whose type is Device.
func (r *Record) Device() *DeviceFields { return (*DeviceFields)(&r.Fields) }

func (f *DeviceFields) Device() int32 { return int32(f[0]) }

// LoadFields names the fields of the loading of an image.
type LoadFields Fields

// Load returns the fields of a record whose type is Load.
func (r *Record) Load() *LoadFields { return (*LoadFields)(&r.Fields) }

func (f *LoadFields) Device() int32 { return int32(f[0]) }
func (f *LoadFields) Bytes() uint64 { return f[1] }

// RegisterFields names the fields of the registration of a callback.
type RegisterFields Fields

// Register returns the fields of a record whose type is Register.
func (r *Record) Register() *RegisterFields { return (*RegisterFields)(&r.Fields) }

func (f *RegisterFields) Event() ompt.Callback   { return ompt.Callback(f[0]) }
func (f *RegisterFields) Answer() ompt.SetResult { return ompt.SetResult(f[1]) }
func (f *RegisterFields) By() Registrar          { return Registrar(f[2]) }

// ControlFields names the fields of a call of omp_control_tool.
type ControlFields Fields

// Control returns the fields of a record whose type is Control.
func (r *Record) Control() *ControlFields { return (*ControlFields)(&r.Fields) }

func (f *ControlFields) Command() ompt.Command { return ompt.Command(f[0]) }

// StateFields names the fields of a step in the recording's end.
type StateFields Fields

// State returns the fields of a record whose type is State.
func (r *Record) State() *StateFields { return (*StateFields)(&r.Fields) }

func (f *StateFields) State() Stage   { return Stage(f[0]) }
func (f *StateFields) Detail() uint64 { return f[1] } // when stopped, the errno; when finalized, 1 if before the exit; when closed, the exit status

// JoinFields names the fields of the end of a wait for the regions so far.
type JoinFields Fields

// Join returns the fields of a record whose type is Join.
func (r *Record) Join() *JoinFields { return (*JoinFields)(&r.Fields) }

func (f *JoinFields) Barrier() bool { return f[0] != 0 } // 0 for a taskwait or taskgroup

// ContentFields names the fields of the hash of what a copy carried, or a step of `OMPTEL_CHECK`.
type ContentFields Fields

// Content returns the fields of a record whose type is Content.
func (r *Record) Content() *ContentFields { return (*ContentFields)(&r.Fields) }

func (f *ContentFields) ID() uint64       { return f[0] } // the copy's
func (f *ContentFields) Hash() uint64     { return f[1] }
func (f *ContentFields) Check() Check     { return Check(f[2]) } // the step, which has only the fields from here on
func (f *ContentFields) Device() int32    { return int32(f[3]) }
func (f *ContentFields) Mapping() uint64  { return f[4] } // where it starts on the host
func (f *ContentFields) Host() uint64     { return f[5] } // where the part starts that the step concerns
func (f *ContentFields) Bytes() uint64    { return f[6] }
func (f *ContentFields) Changed() uint64  { return f[7] } // how many of those differ from the last copy
func (f *ContentFields) First() uint64    { return f[8] } // the first that does
func (f *ContentFields) Last() uint64     { return f[9] }
func (f *ContentFields) Unfilled() uint64 { return f[10] }         // how many were never copied
func (f *ContentFields) Readable() bool   { return f[11] != 0 }    // the device's bytes can be compared too
func (f *ContentFields) Variable() uint32 { return uint32(f[12]) } // of the item
func (f *ContentFields) MapType() uint64  { return f[13] }
func (f *ContentFields) Written() bool    { return f[14] != 0 }    // of changed data that a kernel is given: the device's bytes have changed too
func (f *ContentFields) Stack() uint32    { return uint32(f[15]) } // of the call that freed it

// TracingFields names the fields of the time in which a device sends records.
// An end has only the first 1.
type TracingFields Fields

// Tracing returns the fields of a record whose type is Tracing.
func (r *Record) Tracing() *TracingFields { return (*TracingFields)(&r.Fields) }

func (f *TracingFields) Device() int32  { return int32(f[0]) }
func (f *TracingFields) Driver() Driver { return Driver(f[1]) } // unless none, its clock and its records have minus this number as their device

// ClockFields names the fields of a reading of a device's clock.
type ClockFields Fields

// Clock returns the fields of a record whose type is Clock.
func (r *Record) Clock() *ClockFields { return (*ClockFields)(&r.Fields) }

func (f *ClockFields) Device() int32           { return int32(f[0]) }
func (f *ClockFields) DeviceTime() uint64      { return f[1] }
func (f *ClockFields) Time() int64             { return int64(f[2]) } // the journal's; 0 if the clock cannot be read
func (f *ClockFields) Translated() uint64      { return f[3] }        // then the seconds of tick 0, as a double
func (f *ClockFields) TranslatedLater() uint64 { return f[4] }        // and those of tick 2^40

// DeviceOpFields names the fields of a device's own times of an operation.
type DeviceOpFields Fields

// DeviceOp returns the fields of a record whose type is DeviceOp.
func (r *Record) DeviceOp() *DeviceOpFields { return (*DeviceOpFields)(&r.Fields) }

func (f *DeviceOpFields) ID() uint64          { return f[0] } // the operation's, or from a driver the call's
func (f *DeviceOpFields) Start() uint64       { return f[1] } // by the device's clock
func (f *DeviceOpFields) End() uint64         { return f[2] }
func (f *DeviceOpFields) Optype() ompt.Optype { return ompt.Optype(f[3]) } // 0 for a kernel
func (f *DeviceOpFields) Teams() uint32       { return uint32(f[4]) }      // as granted
func (f *DeviceOpFields) Device() int32       { return int32(f[5]) }
func (f *DeviceOpFields) Threads() uint32     { return uint32(f[6]) } // in each team
func (f *DeviceOpFields) Stream() uint32      { return uint32(f[7]) }

// DeliveredFields names the fields of the time up to which a device has delivered the records of its work.
type DeliveredFields Fields

// Delivered returns the fields of a record whose type is Delivered.
func (r *Record) Delivered() *DeliveredFields { return (*DeliveredFields)(&r.Fields) }

func (f *DeliveredFields) Device() int32   { return int32(f[0]) }
func (f *DeliveredFields) Until() int64    { return int64(f[1]) } // the journal's time; 0 if unknown
func (f *DeliveredFields) Dropped() uint64 { return f[2] }        // records lost since the last such count

// DriverCallFields names the fields of a call by which an operation gave work to a GPU's driver.
type DriverCallFields Fields

// DriverCall returns the fields of a record whose type is DriverCall.
func (r *Record) DriverCall() *DriverCallFields { return (*DriverCallFields)(&r.Fields) }

func (f *DriverCallFields) ID() uint64        { return f[0] } // CUPTI's correlation id, or for HSA a count from 2^32
func (f *DriverCallFields) Operation() uint64 { return f[1] }

// CuptiAttemptFields names the fields of what came of the attempt to use CUPTI.
type CuptiAttemptFields Fields

// CuptiAttempt returns the fields of a record whose type is CuptiAttempt.
func (r *Record) CuptiAttempt() *CuptiAttemptFields { return (*CuptiAttemptFields)(&r.Fields) }

func (f *CuptiAttemptFields) Outcome() Cupti { return Cupti(f[0]) }
func (f *CuptiAttemptFields) Version() int32 { return int32(f[1]) } // of its CUDA, such as 12090; 0 if unknown
func (f *CuptiAttemptFields) Driver() int32  { return int32(f[2]) } // the newest CUDA that the driver supports

// RangeFields names the fields of a range that the program has named, or without an endpoint a note on ranges.
// An end has only the first 2.
type RangeFields Fields

// Range returns the fields of a record whose type is Range.
func (r *Record) Range() *RangeFields { return (*RangeFields)(&r.Fields) }

func (f *RangeFields) ID() uint64     { return f[0] }
func (f *RangeFields) Step() Step     { return Step(f[1]) }
func (f *RangeFields) Within() uint64 { return f[2] } // the enclosing range, or a task or parallel region that lies in it
func (f *RangeFields) Task() uint64   { return f[3] }
func (f *RangeFields) Age() uint64    { return f[4] } // nanoseconds since it truly began
func (f *RangeFields) Count() uint64  { return f[5] }
func (f *RangeFields) Again() bool    { return f[6] != 0 } // it only repeats the begin of an open range, which a ring may drop

// ItemFields names the fields of one thing that the thread's newest region maps, as libomptel-names.so saw it.
type ItemFields Fields

// Item returns the fields of a record whose type is Item.
func (r *Record) Item() *ItemFields { return (*ItemFields)(&r.Fields) }

func (f *ItemFields) Host() uint64        { return f[0] }
func (f *ItemFields) Bytes() uint64       { return f[1] }         // 0 for a pointer
func (f *ItemFields) MapType() uint64     { return f[2] }         // libomptarget's lowest 16 bits, then one each for an item, a member and a stride; 0 only says that this library saw the region
func (f *ItemFields) Variable() uint32    { return uint32(f[3]) } // the site that names it
func (f *ItemFields) MapperParts() uint64 { return f[4] }         // how many things the region's mappers listed; only in a last record of its own

// ArrayFields names the fields of the time in which the observer knows host memory as one array, with a begin only on the heap.
type ArrayFields Fields

// Array returns the fields of a record whose type is Array.
func (r *Record) Array() *ArrayFields { return (*ArrayFields)(&r.Fields) }

func (f *ArrayFields) Host() uint64  { return f[0] }
func (f *ArrayFields) Bytes() uint64 { return f[1] }

// AccessFields names the fields of like reads or writes that the observer has seen.
type AccessFields Fields

// Access returns the fields of a record whose type is Access.
func (r *Record) Access() *AccessFields { return (*AccessFields)(&r.Fields) }

func (f *AccessFields) What() Seen           { return Seen(f[0]) }
func (f *AccessFields) Device() int32        { return int32(f[1]) } // that makes the access, or -1
func (f *AccessFields) First() uint64        { return f[2] }        // byte
func (f *AccessFields) Last() uint64         { return f[3] }
func (f *AccessFields) Bytes() uint64        { return f[4] } // since the last such record
func (f *AccessFields) Times() uint64        { return f[5] } // likewise, counted once between two constructs
func (f *AccessFields) Array() uint64        { return f[6] }
func (f *AccessFields) ArrayBytes() uint64   { return f[7] }
func (f *AccessFields) Section() uint64      { return f[8] } // that is mapped
func (f *AccessFields) SectionBytes() uint64 { return f[9] }
func (f *AccessFields) Writes() bool         { return f[10] != 0 }
func (f *AccessFields) InPart() bool         { return f[11] != 0 }   // a vector instruction read right bytes along with them
func (f *AccessFields) Other() int32         { return int32(f[12]) } // the device that has the newer value, or -1
func (f *AccessFields) Values() uint64       { return f[13] }        // a sum of their hashes

// HsaAttemptFields names the fields of what came of the attempt to use the HSA runtime's profiling.
type HsaAttemptFields Fields

// HsaAttempt returns the fields of a record whose type is HsaAttempt.
func (r *Record) HsaAttempt() *HsaAttemptFields { return (*HsaAttemptFields)(&r.Fields) }

func (f *HsaAttemptFields) Outcome() Hsa { return Hsa(f[0]) }

// DeclaredFields names the fields of a declare target variable or a requirement of a module that is loaded, as libomptel-names.so saw it.
type DeclaredFields Fields

// Declared returns the fields of a record whose type is Declared.
func (r *Record) Declared() *DeclaredFields { return (*DeclaredFields)(&r.Fields) }

func (f *DeclaredFields) Host() uint64        { return f[0] }
func (f *DeclaredFields) Bytes() uint64       { return f[1] }
func (f *DeclaredFields) UnifiedMemory() bool { return f[2] != 0 } // it is the requirement of unified shared memory

// MpiFields names the fields of a call of MPI, or a run of like polls; without an endpoint, how far that has got.
// An end has only the first 10.
type MpiFields Fields

// Mpi returns the fields of a record whose type is Mpi.
func (r *Record) Mpi() *MpiFields { return (*MpiFields)(&r.Fields) }

func (f *MpiFields) Slot() uint32    { return uint32(f[0]) }  // 0, or which of the thread's open runs of polls it is
func (f *MpiFields) To() uint32      { return uint32(f[1]) }  // at the end: the rank to which it sent, plus 1
func (f *MpiFields) From() uint32    { return uint32(f[2]) }  // likewise, from which it received
func (f *MpiFields) ToTag() uint32   { return uint32(f[3]) }  // a number for the tag that it sent
func (f *MpiFields) FromTag() uint32 { return uint32(f[4]) }  // and for that which it received; 0 for any
func (f *MpiFields) Request() uint32 { return uint32(f[5]) }  // that it made or waited for
func (f *MpiFields) Group() uint32   { return uint32(f[6]) }  // at a collective's end: a hash of its ranks
func (f *MpiFields) Polls() uint64   { return f[7] }          // at the end of a run: how many
func (f *MpiFields) Busy() uint64    { return f[8] }          // their nanoseconds
func (f *MpiFields) Age() uint64     { return f[9] }          // those since the last
func (f *MpiFields) Name() uint32    { return uint32(f[10]) } // the site that names the function
func (f *MpiFields) Flags() uint8    { return uint8(f[11]) }
func (f *MpiFields) Stack() uint32   { return uint32(f[12]) }
