package correlate

import (
	"cmp"
	"maps"
	"slices"

	"omptel/internal/journal"
)

// Summary is what a process's events say besides its spans.
type Summary struct {
	Events         uint64
	End            int64    // the time of the close, or else of the last event
	Finalized      bool     // the runtime shut the tool down
	FinalizedEarly bool     // and the process went on
	Closed         bool     // the process ran its exit handlers
	StopReason     int      // the errno that stopped recording, or 0
	Paused         bool     // a part of the run was left out on purpose
	Blocks         []*Block // still allocated at the end, oldest first
	Devices        map[int32]string

	Unmatched  uint64 // ends whose begin never came
	Unfinished uint64 // begins whose end never came
	Unknown    uint64 // records of a type that this version does not know
	Unjoined   uint64 // device records that came too late, twice, or for no operation
	Clamped    uint64 // device records with impossible times
	Forgotten  uint64 // tasks, dependences and allocations dropped to bound memory
}

// Correlator consumes one process's events in the reader's order, and hands on
// each span when it ends, so an operation comes before its region.
type Correlator struct {
	Summary

	sink    func(*Span)
	lastID  uint64
	free    []*Span
	threads map[uint32]*thread
	current *thread

	devices  deviceTable
	blocks   map[blockKey]*Block
	hashed   recent[uint64] // the spans of copies whose hash is still to come
	timing   deviceTiming
	endless  bool // the runtime has been seen to omit the end of a data region
	barriers uint32
	waits    uint32

	tasks     recent[*task]
	scopes    map[uint64]*scope
	variables int // in all scopes
	teams     recent[team]
	hostSpans map[hostKey]*Span
}

// New returns a correlator that calls sink for each span.
func New(sink func(*Span)) *Correlator {
	return &Correlator{
		Summary: Summary{Devices: map[int32]string{}},
		sink:    sink, threads: map[uint32]*thread{}, current: &thread{number: ^uint32(0)},
		blocks: map[blockKey]*Block{}, scopes: map[uint64]*scope{}, hostSpans: map[hostKey]*Span{},
	}
}

// Add consumes an event.
func (c *Correlator) Add(e *journal.Event) {
	if e.Type != journal.Gap {
		c.Events++
	}
	c.End = max(c.End, e.Time)
	t := c.current
	if t.number != e.Thread {
		t = c.switchTo(e.Thread)
	}
	switch e.Type {
	case journal.DataOp:
		c.dataOp(t, e)
	case journal.Target:
		c.target(t, e)
	case journal.Submit:
		c.submit(t, e)
	case journal.Task:
		c.createTask(t, e)
	case journal.Depend:
		c.depend(e)
	case journal.Stack:
		t.stack = parseStack(e.Text)
	case journal.Join:
		c.join(t, e.F[0] != 0)
	case journal.Parallel:
		c.parallel(t, e)
	case journal.Implicit:
		c.implicitTask(e)
	case journal.Switch:
		c.switchTask(e)
	case journal.Wait:
		c.wait(t, e)
	case journal.Content:
		c.content(e)
	case journal.Gap:
		c.abandon(t, 0, e.Time)
	default:
		c.processEvent(e)
	}
	if len(c.timing.held) > 0 {
		c.release(false)
	}
}

func (c *Correlator) processEvent(e *journal.Event) {
	switch e.Type {
	case journal.Device:
		c.device(e)
	case journal.Load:
		s := c.begin(Load, e)
		s.Device, s.Bytes = int32(e.F[0]), e.F[1]
		c.emit(s)
	case journal.Tracing:
		c.timing.tracing(e)
	case journal.Clock:
		c.timing.calibrate(e)
	case journal.DeviceOp:
		c.deviceRecord(e)
	case journal.Register:
		c.devices.registered(e)
	case journal.Control:
		c.Paused = c.Paused || e.F[0] == journal.ControlPause || e.F[0] == journal.ControlEnd
		s := c.begin(Control, e)
		s.detail().Command = e.F[0]
		c.emit(s)
	case journal.State:
		switch e.F[0] {
		case journal.StateFinalized:
			c.Finalized, c.FinalizedEarly = true, e.F[1] != 0
		case journal.StateStopped:
			c.StopReason = int(e.F[1])
		case journal.StateClosed:
			c.Closed = true
		}
	case journal.Module, journal.Site: // for locate
	default:
		c.Unknown++
	}
}

// Finish hands on the spans that are still open.
func (c *Correlator) Finish() {
	c.endless = c.endless || c.Finalized && c.StopReason == 0
	for _, number := range slices.Sorted(maps.Keys(c.threads)) {
		t := c.threads[number]
		if c.endless {
			c.inferEnd(t)
		}
		c.abandon(t, 0, c.End)
	}
	c.abandonHostSpans(len(c.hostSpans))
	c.release(true)
	c.Blocks = slices.SortedFunc(maps.Values(c.blocks), func(a, b *Block) int { return cmp.Compare(a.ID, b.ID) })
}

func (c *Correlator) begin(kind Kind, e *journal.Event) *Span {
	var s *Span
	if n := len(c.free); n > 0 {
		s, c.free = c.free[n-1], c.free[:n-1]
		*s = Span{}
	} else {
		s = new(Span)
	}
	c.lastID++
	s.ID, s.Kind, s.Start, s.End, s.TID = c.lastID, kind, e.Time, e.Time, e.TID
	s.Device, s.Source, s.Detail = NoDevice, NoDevice, &noDetail
	return s
}

func (c *Correlator) emit(s *Span) {
	s.End = max(s.End, s.Start)
	if s.Has(awaited) || len(c.timing.held) > 0 || s.Launch != nil {
		c.timing.held = append(c.timing.held, s)
		return
	}
	c.handOn(s)
}

func (c *Correlator) handOn(s *Span) {
	s.Seen = c.End
	if s.Has(Unfinished) {
		c.Unfinished++
	}
	if !s.Has(hidden) {
		c.sink(s)
	}
	if !s.Has(shared) && len(c.free) < 256 {
		c.free = append(c.free, s)
	}
}

// recent is a map that keeps at least the entries most recently used, and at
// most twice as many.
type recent[V any] struct{ young, old map[uint64]V }

const recentLimit = 1 << 16

func (r *recent[V]) get(key uint64) (V, bool) {
	v, ok := r.young[key]
	if !ok {
		if v, ok = r.old[key]; ok {
			delete(r.old, key)
			r.young[key] = v
		}
	}
	return v, ok
}

// put returns the entries that it dropped.
func (r *recent[V]) put(key uint64, v V) (dropped map[uint64]V) {
	if r.young == nil || len(r.young) >= recentLimit {
		dropped = r.old
		r.young, r.old = map[uint64]V{}, r.young
	}
	r.young[key] = v
	return dropped
}

func (r *recent[V]) remove(key uint64) {
	delete(r.young, key)
	delete(r.old, key)
}
