// Package correlate turns a journal's records into finished spans. It pairs
// begin and end by target_data and host_op_id, puts operations under their
// regions, and joins the devices' own times. Where a runtime departs from the
// specification, quirks.go says how. Memory is bounded whatever the input. The
// package imports the journal and model.
package correlate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/model"
	"omptel/internal/model/idmap"
)

// Correlator consumes one process's records in the reader's order, and hands on
// each span when it ends.
type Correlator struct {
	model.Summary
	// Preview, if set, is shown each span as soon as it has ended. The sink gets the span too, but may
	// have to wait for a device's record. So only the sink has the devices' times, and the progress markers.
	Preview model.Sink

	facts   journal.Facts
	catalog *model.Catalog
	sink    model.Sink
	lastID  uint64
	memory  memory
	threads map[uint32]*thread
	current *thread // that of the last record

	kept            keptPart
	reportsSwitches bool // the runtime has promised to say when a task completes

	progress progress

	devices   deviceTable
	quirks    quirks
	memoryUse memoryUse
	blocks    blockIndex
	shapes    idmap.Map[*shape]
	lastShape *shape
	hashed    recent[uint64] // the spans of copies whose hash is still to come
	entries   map[entryKey][]model.DataEntry
	timing    deviceTiming
	draining  draining
	idle      idleness
	barriers  uint32 // how many the program has passed
	waits     uint32 // how many times a thread has waited for its tasks

	tasks     recent[*task]
	scopes    map[uint64]*scope
	variables int // in all scopes, and one for each scope
	teams     recent[team]
	hostSpans map[hostKey]*pending
	ranges    ranges
}

// memory is where the values come from that each region needs.
type memory struct {
	spans    spares[pending]
	tasks    spares[task]
	blocks   slab[block]
	launches slab[model.Launch]
	details  slab[model.Detail]
	creators slab[model.Creator]
	results  slab[result]
	links    slab[uint64]
	calls    slab[model.MPICall]
}

// New returns a correlator that calls sink for each span. The facts are the journal's.
func New(facts journal.Facts, catalog *model.Catalog, sink model.Sink) *Correlator {
	return &Correlator{
		Summary: model.Summary{
			Devices: map[int32]string{}, Traced: map[int32]bool{}, HidesMemsets: hidesMemsets(facts.Text("runtime")),
		},
		facts:     facts,
		catalog:   catalog,
		sink:      sink,
		lastShape: new(shape),
		threads:   map[uint32]*thread{},
		current:   &thread{number: math.MaxUint32},
		progress:  progress{untilWatermark: watermarkEvery},
		quirks:    quirksOf(facts),
		entries:   map[entryKey][]model.DataEntry{},
		scopes:    map[uint64]*scope{},
		hostSpans: map[hostKey]*pending{},
	}
}

// Add consumes a record.
func (c *Correlator) Add(r *journal.Record) {
	c.advanceTo(r.Time)
	if r.Type != journal.Gap {
		c.Events++
	}
	t := c.current
	if t.number != r.Thread {
		t = c.switchTo(r.Thread)
	}
	if t.listing != nil && r.Type != journal.Item {
		c.endItems(t)
	}
	switch r.Type {
	case journal.DataOp:
		c.dataOp(t, r)
	case journal.Target:
		c.target(t, r)
	case journal.Submit:
		c.submit(t, r)
	case journal.Task:
		c.createTask(t, r)
	case journal.Item:
		c.item(t, r.Item())
	case journal.Depend:
		c.depend(r.Depend())
	case journal.Stack:
		t.stacks.define(r.Stack().Number(), c.catalog.Stack(r.Text, r.Stack().Cut()))
	case journal.Join:
		c.join(t, r.Join().Barrier())
	case journal.Parallel:
		c.parallel(t, r)
	case journal.Implicit:
		c.implicitTask(r)
	case journal.Switch:
		c.switchTask(r)
	case journal.Wait:
		c.wait(t, r)
	case journal.Load:
		c.load(t, r)
	case journal.Content:
		if r.Content().Check() != 0 {
			c.check(t, r)
		} else {
			c.content(r)
		}
	case journal.Array:
		c.array(r)
	case journal.Access:
		c.access(r)
	case journal.Range:
		c.rangeRecord(t, r)
	case journal.Mpi:
		c.mpi(t, r)
	case journal.Gap:
		c.skipDamage(t, r)
	default:
		c.processRecord(r)
	}
	if len(c.timing.held) > 0 {
		c.release(false)
	}
}

// skipDamage takes the place where some of a thread's records are missing.
func (c *Correlator) skipDamage(t *thread, r *journal.Record) {
	t.within = nil
	t.hasBegunRegion = false
	c.abandon(t, r.Time)
	t.stacks = nil // what was lost may have given the numbers to other stacks
	c.idle.interrupt()
	c.emit(c.begin(model.Damaged, r))
}

// processRecord takes the records that concern no thread in particular.
func (c *Correlator) processRecord(r *journal.Record) {
	switch r.Type {
	case journal.Device:
		c.device(r)
	case journal.Tracing, journal.Clock, journal.Delivered, journal.DeviceOp, journal.DriverCall,
		journal.CuptiAttempt, journal.HsaAttempt:
		c.timingRecord(r)
	case journal.Declared:
		c.memoryUse.declare(r.Declared())
	case journal.Register:
		c.registered(r.Register())
	case journal.Control:
		c.control(r)
	case journal.State:
		c.stageReached(r.State())
	case journal.Module, journal.Site: // source.Resolver reads these
	default:
		c.Unknown++
	}
}

// control takes a call of omp_control_tool.
func (c *Correlator) control(r *journal.Record) {
	command := r.Control().Command()
	c.Paused = c.Paused || command == ompt.ControlPause || command == ompt.ControlEnd
	if command != ompt.ControlFlush {
		c.idle.interrupt()
	}
	s := c.begin(model.Control, r)
	c.detail(s).Command = command
	c.emit(s)
}

func (c *Correlator) stageReached(state *journal.StateFields) {
	switch state.State() {
	case journal.StageFinalized:
		c.Finalized = true
		c.FinalizedEarly = state.Detail() != 0
	case journal.StageStopped:
		c.StopReason = int(state.Detail())
	case journal.StageClosed:
		c.Closed = true
		c.StatusAtClose = int(uint8(state.Detail()))
	}
}

// registered takes the runtime's answer to the registration of a callback.
func (c *Correlator) registered(r *journal.RegisterFields) {
	if r.Answer() >= ompt.SetSometimes {
		c.devices.announces = c.devices.announces || r.Event() == ompt.CallbackDeviceInitialize
		isDataOp := r.Event() == ompt.CallbackDataOp || r.Event() == ompt.CallbackDataOpEMI
		c.memoryUse.reportsData = c.memoryUse.reportsData || isDataOp
		c.reportsSwitches = c.reportsSwitches || r.Event() == ompt.CallbackTaskSchedule
	}
}

// Finish hands on the spans that are still open, and completes the Summary.
func (c *Correlator) Finish() {
	for _, number := range slices.Sorted(maps.Keys(c.threads)) {
		c.inferEndAtExit(c.threads[number])
		c.abandon(c.threads[number], c.End)
	}
	c.abandonDraining()
	c.abandonHostSpans(len(c.hostSpans))
	c.leaveOutDoubtfulRanges()
	c.Ranges.Unended += c.abandonRanges(len(c.ranges.open))
	c.release(true)
	c.SharedMemory = c.sharedMemory()
	for _, page := range c.blocks.pages {
		for _, entry := range page {
			c.Blocks = append(c.Blocks, &entry.block.Block)
		}
	}
	slices.SortFunc(c.Blocks, func(a, b *model.Block) int { return cmp.Compare(a.ID, b.ID) })
}
