package correlate

import (
	"slices"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Every way in which a runtime's events depart from the specification is handled
// in this file. docs/dev/runtimes.md lists those that a user can notice, and test/lit plays each one.
// tool/ompt_quirks.h has the few that must be known while recording.

// quirks is what this process's runtime has been seen to do.
type quirks struct {
	numbersHostApart bool // it has given the host a number that no device has
	omitsDataEnds    bool // it has left out the end of an enter or exit data region
	hidesTargetTasks bool // it has flagged a target task only as untied
	reportsFallbacks bool
	isIntels         bool
	unjudged         []*pending // kernels that may have run on the host
	amdBlocksFrom    uint64     // the size from which LLVM's AMDGPU plugin waits for a copy
}

func quirksOf(facts journal.Facts) quirks {
	runtime := facts.Text("runtime")
	q := quirks{reportsFallbacks: reportsFallbacks(runtime), isIntels: intelsDate(runtime) != "", amdBlocksFrom: 1 << 20}
	if bytes, ok := facts.Number("LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES"); ok {
		q.amdBlocksFrom = uint64(bytes)
	}
	return q
}

// Devices and the host

// isSynchronous reports whether a device has done the work when a callback
// ends. Only LLVM's host plugin is known to.
func isSynchronous(deviceType string) bool { return deviceType == model.HostPlugin }

// reportsFallbacks recognises NVHPC, whose 23.7 reports a region that fell back
// to the host like any other. Elsewhere a region needs no initialize to be a
// device's: ROCm 6.1 promises that callback, and never sends it.
func reportsFallbacks(runtime string) bool {
	return strings.Contains(runtime, "NVHPC") || strings.Contains(runtime, "NVIDIA")
}

// mayBeOnHost reports whether nothing has shown yet that such a runtime has a
// device. NVHPC 24.11 initializes it only inside its first region, so a region
// and its kernel are judged when the region ends.
func (c *Correlator) mayBeOnHost() bool {
	return c.quirks.reportsFallbacks && c.devices.announces && !c.devices.seen
}

// settleKernels hands on the kernels that waited for that judgement.
func (c *Correlator) settleKernels() {
	for _, s := range c.quirks.unjudged {
		s.hidden = c.mayBeOnHost()
		c.emit(s)
	}
	c.quirks.unjudged = nil
}

// noteHostNumber takes a number that the runtime gave for the host. LLVM's
// first patches say 0, which is a device too. Later ones say -1, or the number of devices.
func (c *Correlator) noteHostNumber(number int32) {
	if len(c.devices.initialized) > 0 && !c.devices.has(number) {
		c.quirks.numbersHostApart = true
		c.DeviceCount = max(c.DeviceCount, int(number))
	}
}

// allocDevice finds an allocation's device. LLVM's first patches name it in src,
// where others name the host.
func (c *Correlator) allocDevice(src, dest int32) int32 {
	if c.devices.has(src) && !c.quirks.numbersHostApart {
		return src
	}
	c.noteHostNumber(src)
	return dest
}

// allocFailed judges an allocation that has ended. LLVM's first patches never give an address.
func (c *Correlator) allocFailed(s *pending) bool {
	return s.Address == 0 && s.Bytes > 0 && c.quirks.numbersHostApart
}

// freedSide finds the memory of a delete. OpenMP 6.0 moves it from src to dest.
func (c *Correlator) freedSide(src, dest side) side {
	freed := dest
	if c.devices.has(src.device) || !c.devices.has(dest.device) && dest.address == 0 {
		freed = src
	}
	if freed.address == 0 {
		freed.address = src.address | dest.address
	}
	return freed
}

// direction follows the optype, unless both sides are certainly devices: LLVM
// reports a direct copy between two GPUs as "from device".
func (c *Correlator) direction(optype ompt.Optype, src, dest int32) model.Direction {
	from, to := c.devices.has(src), c.devices.has(dest)
	undirected := optype == ompt.Transfer || optype == ompt.TransferRect
	switch {
	case from && to && (c.quirks.numbersHostApart || undirected):
		return model.DeviceToDevice
	case optype == ompt.ToDevice || undirected && to:
		c.noteHostNumber(src)
		return model.HostToDevice
	case optype == ompt.FromDevice || from:
		c.noteHostNumber(dest)
		return model.DeviceToHost
	}
	return model.NoDirection
}

// learnDevice gives a region its operation's device. In AOMP a region may begin
// on device -1, before any device is initialized.
func learnDevice(region, operation *pending) {
	if region.Device == model.NoDevice {
		region.Device = operation.Device
	}
}

// Operations

// launchBlocks reports whether an operation's call returns only when it, and the work before it, is done.
// NVIDIA's driver does that for a copy to the host. LLVM's AMDGPU plugin does it for a large
// copy in any direction, and stages a small one. Neither does it for pinned memory.
func (c *Correlator) launchBlocks(s *pending) bool {
	blocks := s.Direction == model.DeviceToHost
	if s.Kind == model.Copy && model.IsAMD(c.Devices[s.Device]) {
		blocks = s.Bytes >= c.quirks.amdBlocksFrom
	}
	if !blocks {
		return false
	}
	host := c.blocks.holder(side{s.Device, s.Host})
	return host == nil || host.Flags&model.Pinned == 0
}

// mayUseZeroCopy reports whether LLVM's AMDGPU plugin can have chosen to map in place. It does on an MI300A,
// whose type is an MI300X's too, and with OMPX_APU_MAPS. Both need HSA_XNACK, unless the system has that on.
func (c *Correlator) mayUseZeroCopy() bool {
	xnack := c.facts.Text("HSA_XNACK")
	asked := slices.Contains([]string{"1", "true", "on", "yes"}, strings.ToLower(c.facts.Text("OMPX_APU_MAPS")))
	for _, device := range c.Devices {
		if asked && xnack != "0" && model.IsAMD(device) || xnack == "1" && strings.HasPrefix(device, "gfx94") {
			return true
		}
	}
	return false
}

// requestedTeams is 0 where the program left the number open, for which LLVM passes 0 or -1.
func requestedTeams(reported uint32) uint32 { return uint32(max(0, int32(reported))) }

// recogniseMemset takes a copy, and goes by the routine that is called. Up to
// LLVM 22 a memset is reported as a copy to the device.
func recogniseMemset(s *pending, site *source.Site) {
	if strings.HasPrefix(site.Routine, "omp_target_memset") {
		s.Kind = model.Memset
		s.Direction = model.NoDirection
		s.Host = 0
	}
}

// isPinnedAlloc is for journals that do not say so themselves, as those of LLVM 17 and 18. LLVM and Intel report
// pinned host memory as an allocation on the device.
func isPinnedAlloc(site *source.Site) bool {
	const llvmsHostAllocator = 100 // llvm_omp_target_host_mem_alloc
	return strings.HasSuffix(site.Routine, "omp_target_alloc_host") || site.Allocator == llvmsHostAllocator
}

// intelsDate is the day on which Intel's runtime was built, such as 20250910, or "" for another runtime.
func intelsDate(runtime string) string {
	if date, isIntels := strings.CutPrefix(runtime, "Intel(R) OMP version: 5.0."); isIntels {
		return date
	}
	return ""
}

// constructsGlobals takes a kernel outside any region. Intel's runtime reports
// those that give C++'s declare target variables their first values, just after the load.
func (c *Correlator) constructsGlobals(t *thread) bool { return c.quirks.isIntels && t.loading != nil }

// hidesMemsets recognises Intel's runtime up to 2025, which sends no event for omp_target_memset.
func hidesMemsets(runtime string) bool {
	return intelsDate(runtime) != "" && intelsDate(runtime) < "2026"
}

// markScratch takes an operation of a region. For a kernel's reduction, Intel's runtime
// allocates buffers that stand for no host memory, and then a counter that no clause names.
func (c *Correlator) markScratch(region, s *pending) {
	const counterBytes = 4
	if !c.quirks.isIntels || s.Kind != model.Alloc || region.Kind != model.Target {
		return
	}
	if s.Host == 0 || region.hasScratch && s.Bytes == counterBytes && s.MapType == 0 {
		s.Flags |= model.Scratch
		region.hasScratch = true
	}
}

// setsUpImage reports whether an operation that follows a load, inside the same call, is LLVM's own.
// That reads the addresses of indirect and virtual functions. From 22 on a GPU it writes those to a
// table, and last the device's environment. What the call was made for comes after all that.
func (c *Correlator) setsUpImage(l *loading, s *pending) bool {
	const largestEnvironment = 256
	underWay := c.devices.asynchronous(s.Device) && !l.hasEnvironment
	copiesToo := strings.HasPrefix(c.catalog.Site(s.site).Routine, "omp_target_mem")
	switch {
	case s.Kind == model.Alloc && underWay && l.hasRead && l.table == nil:
		l.table = s
		s.referenced = true
		return true
	case s.Kind != model.Copy || s.variable != 0 || c.blocks.holder(side{s.Device, s.Address}) != nil:
		return false
	case s.Direction == model.DeviceToHost:
		l.hasRead = true
		return underWay || !copiesToo
	case s.Direction != model.HostToDevice || !underWay:
		return false
	case l.table != nil && s.Address == l.table.Address:
		return true
	}
	// An image may have no environment, and a copying routine's own copy then comes in its place.
	l.hasEnvironment = true
	return !copiesToo || s.Bytes <= largestEnvironment
}

// isPartOfMemset is for LLVM after 22, which may carry out a memset by a copy, and reports both.
func isPartOfMemset(s, outer *pending) bool {
	return s.Kind == model.Copy && outer != nil && outer.Kind == model.Memset
}

// routineSite finds the caller of an asynchronous memory routine. LLVM reports
// it from inside the runtime, in a task that the caller made.
func routineSite(reported uint32, in *task) uint32 {
	if in == nil || !journal.SiteInRuntime(reported) {
		return reported
	}
	if caller, ok := in.stack.Innermost(); ok && journal.SiteInRuntime(in.site) {
		return caller
	}
	return in.site
}

// recordFits reports whether a device's record can be an operation's. AMD's
// runtime has been seen to put a submit's id on the record of a copy.
func recordFits(optype ompt.Optype, s *pending) bool {
	return (s.Kind == model.Kernel) == (optype == ompt.NoOptype)
}

// isStale recognises the times that the HSA runtime gives for work that the GPU did not
// profile. It reports no error, and they are those of the signal's previous work, or of tick 0.
func isStale(w deviceWork, s *pending) bool {
	return s.awaited.device.driver == journal.DriverHsa && w.clock.onHost(w.end) < s.Start
}

// Lost ids. LLVM keeps one target_data and one host_op_id for each thread, so a
// region inside another overwrites the outer one's. Its non-EMI enter data has the id 0.

// noteNesting takes a region that begins inside another. LLVM gives it the outer one's return address.
func noteNesting(outer, inner *pending, in *task) {
	outer.hadNested = true
	if outer.reportedSite == inner.reportedSite && inner.task != outer.task {
		inner.site = 0
		if in != nil && in.isTarget() {
			inner.site = in.site
		}
	}
}

// endsDespiteID reports whether an end whose id fits no region is that of the thread's innermost one.
func endsDespiteID(region *pending, kind model.Kind, id uint64) bool {
	return region != nil && region.Kind == kind && (region.hadNested || region.pairID == 0 || id == 0)
}

// holdsDespiteID is the same for an operation whose region's id fits none. LLVM 17 and 18 give it a site of their own.
func holdsDespiteID(region *pending, id uint64, site uint32, kernel bool) bool {
	if region == nil {
		return false
	}
	hasItsSite := site == region.reportedSite || region.pairID == 0 && journal.SiteInRuntime(site)
	return region.hadNested || id == 0 && (kernel || hasItsSite)
}

// idWasOverwritten reports whether an operation's end may carry the id of one in a nested region.
func idWasOverwritten(operation *pending) bool {
	return operation.region != nil && operation.region.hadNested
}

// Missing ends

// inferEnd closes an enter or exit data region after which the thread has gone
// on to other work: AOMP and ROCm of 2023 send no end for those. A nowait one
// may instead have moved to another thread, so it needs more evidence.
func (c *Correlator) inferEnd(t *thread) {
	s := t.top()
	if s == nil || s.Kind != model.EnterData && s.Kind != model.ExitData {
		return
	}
	if s.Has(model.Nowait) && !c.quirks.omitsDataEnds {
		return
	}
	c.quirks.omitsDataEnds = true
	c.close(t, len(t.open)-1, s.lastOpEnd, model.EndInferred)
}

// inferEndAtExit takes an orderly finalize as that evidence.
func (c *Correlator) inferEndAtExit(t *thread) {
	if c.Finalized && c.StopReason == 0 {
		c.quirks.omitsDataEnds = true
	}
	if c.quirks.omitsDataEnds {
		c.inferEnd(t)
	}
}

// Tasks

// regionTask finds the task that runs a region. With LLVM's PR 156020 task_data
// is the generating task. Before it, task_data is the target task, and target_task_data belongs to none.
func regionTask(target *journal.TargetFields) uint64 {
	if id := target.TargetTask(); id != 0 {
		return id
	}
	return target.Task()
}

// isDeferred goes by the task, since LLVM never sends a nowait kind.
func isDeferred(task uint64) bool { return task&journal.TargetTaskBit != 0 }

// taskFlags adds the flag that LLVM 17 and 18 leave out. There the recorder takes each untied task for a target task.
func (c *Correlator) taskFlags(made *journal.TaskFields) ompt.TaskFlags {
	if !isDeferred(made.ID()) || made.Flags()&ompt.TaskTarget != 0 {
		return made.Flags()
	}
	c.quirks.hidesTargetTasks = true
	return made.Flags() | ompt.TaskTarget
}

// isInUntiedTask recognises a region without nowait that such a task has met. A target task holds nothing but its
// region, and both have the line of one directive.
func (c *Correlator) isInUntiedTask(region *pending, in *task) bool {
	if !c.quirks.hidesTargetTasks || in == nil {
		return false
	}
	site, made := c.catalog.Site(region.site), c.catalog.Site(in.site)
	return site.IsOutsideTaskBody() || site.Line > 0 && made.Line > 0 && site.Line != made.Line
}

// joinDependWait takes a new task. LLVM runs `target depend` without nowait as
// a wait that has the dependences, and then a plain task.
func (c *Correlator) joinDependWait(made *task) {
	isWait := made.flags&ompt.TaskTaskwait != 0
	if s := c.scopes[made.parentID]; s != nil && s.lastWait != nil {
		if made.isUndeferred() && !isWait {
			wait := s.lastWait
			wait.precedesTask = true
			made.result = wait.result
			made.waitsFor = wait.waitsFor
			made.order.Depends = true
		}
		s.lastWait = nil
	}
	if isWait {
		c.scope(made.parentID).lastWait = made
	}
}

// isInKernel reports whether a construct that a task meets is a kernel's. LLVM's
// host plugin reports those as if the task that launched the kernel had met them.
func isInKernel(t *thread, task uint64) bool {
	region := t.region()
	return region != nil && region.Kind == model.Target && region.task == task
}

// isHiddenHelperTeam recognises LLVM's hidden helper threads, which are a second
// initial task with a parallel region.
func (c *Correlator) isHiddenHelperTeam(parallel *journal.ParallelFields) bool {
	in, ok := c.tasks.get(parallel.Task())
	return ok && in.flags&ompt.TaskInitial != 0 && parallel.Task() != journal.InitialTask &&
		journal.SiteInRuntime(parallel.Site()) && parallel.Flags()&ompt.ParallelLeague == 0
}

// isTeamOfLeague recognises the parallel region, with no code address, that LLVM opens for each team.
func isTeamOfLeague(parallel *journal.ParallelFields) bool { return parallel.Site() == 0 }
