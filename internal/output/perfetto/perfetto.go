// Package perfetto writes spans in the Trace Event format, which the Perfetto
// UI opens. It streams, and imports model and ledger.
package perfetto

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"omptel/internal/analysis/ledger"
	"omptel/internal/model"
)

// A track's number is a thread's id, or one of these plus a count.
const (
	deviceTracks   = 1 << 28
	hostTracks     = 1 << 29
	nowaitTracks   = 3 << 28
	rangeTracks    = 4 << 28
	crossingTracks = 5 << 28
	mpiTracks      = 6 << 28
	maxLanes       = 128 // as many kernels as a GPU runs at once
	maxNowaitLanes = 1024
	maxSources     = 1 << 16
)

type event struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	PID      int            `json:"pid"`
	TID      int64          `json:"tid"`
	Time     float64        `json:"ts"`
	Duration float64        `json:"dur,omitempty"`
	ID       int            `json:"id,omitempty"`
	Bind     string         `json:"bp,omitempty"`
	Scope    string         `json:"s,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

// Writer writes one file of any number of processes.
type Writer struct {
	// Omitted counts the spans that maxSpans has left out.
	Omitted int

	out              io.Writer
	err              error
	maxSpans         int
	separator        string
	processes, flows int
	origin           int64
	current          *process
}

// New returns a writer of at most maxSpans spans for each process; 0 is all.
// Times count from origin, before which no process may have started.
func New(out io.Writer, origin time.Time, maxSpans int) *Writer {
	_, err := io.WriteString(out, `{"displayTimeUnit":"ns","traceEvents":[`)
	return &Writer{out: out, err: err, origin: origin.UnixNano(), maxSpans: maxSpans, separator: "\n"}
}

// Close ends the file.
func (w *Writer) Close() error {
	w.endProcess()
	if w.err == nil {
		_, w.err = io.WriteString(w.out, "\n]}\n")
	}
	return w.err
}

func (w *Writer) endProcess() {
	if w.current != nil {
		w.current.writeUnfinished()
	}
}

func (w *Writer) write(e event) {
	data, err := json.Marshal(e)
	if err == nil && w.err == nil {
		_, err = fmt.Fprintf(w.out, "%s%s", w.separator, data)
	}
	w.separator = ",\n"
	if err != nil {
		w.err = err
	}
}

// process is the sink for one process's spans.
type process struct {
	*Writer
	start        int64 // by the wall clock
	pid          int
	spans, empty int
	highest      uint64 // of the ids of the spans written
	memory       ledger.Memory
	named        map[int64]bool
	lanes        map[int64]*model.Lanes // by the first lane's track
	sources      map[uint64]event       // where the flows of recent regions begin
	unfinished   []unfinished
	latest       int64 // of the ends of the spans written
}

// Process returns the sink for a process's spans. It ends the one before.
func (w *Writer) Process(p *model.Process) model.Sink {
	w.endProcess()
	w.processes++
	// Pids repeat across nodes, so processes are numbered.
	c := &process{
		Writer: w, start: p.Start.UnixNano(), pid: w.processes,
		named: map[int64]bool{}, lanes: map[int64]*model.Lanes{}, sources: map[uint64]event{},
	}
	name := fmt.Sprintf("%s (pid %d)", p.Program, p.PID)
	if p.Rank != model.NoRank {
		name = fmt.Sprintf("%s rank %d", p.Program, p.Rank)
	}
	w.write(event{Phase: "M", Name: "process_name", PID: c.pid, Args: map[string]any{"name": name}})
	w.current = c
	return c.add
}

func (p *process) micros(t int64) float64 { return float64(p.start-p.origin+t) / 1000 }

func (p *process) track(id int64, name string) int64 {
	if !p.named[id] {
		p.named[id] = true
		p.write(event{Phase: "M", Name: "thread_name", PID: p.pid, TID: id, Args: map[string]any{"name": name}})
	}
	return id
}

// deviceTrack finds a lane that is free, since slices on one track must not overlap.
func (p *process) deviceTrack(s *model.Span) int64 {
	what := "kernels"
	group := int64(s.Device) * 2
	if s.Kind != model.Kernel {
		what = "copies"
		group++
	}
	return p.lane(deviceTracks+group*maxLanes, maxLanes, s, fmt.Sprintf("device %d %s", s.Device, what))
}

func (p *process) lane(first int64, most int, s *model.Span, name string) int64 {
	if p.lanes[first] == nil {
		p.lanes[first] = new(model.Lanes)
	}
	return p.track(first+int64(p.lanes[first].Place(s, most)), name)
}

// admit applies the limit. Ranges without offloading may be millions, so they have a smaller one of their own.
func (p *process) admit(s *model.Span) bool {
	const emptyShare = 4
	switch {
	case p.maxSpans == 0:
	case s.Has(model.EmptyRange):
		p.empty++
		return p.empty <= p.maxSpans/emptyShare
	case p.spans >= p.maxSpans:
		return s.Kind == model.NamedRange && s.ID < p.highest // it lies around what was written
	}
	p.spans++
	p.highest = max(p.highest, s.ID)
	return true
}

func (p *process) add(s *model.Span) {
	if !p.admit(s) {
		p.Omitted++
		return
	}
	slice := event{
		Phase: "X", Name: s.Name(), Category: s.Kind.String(), PID: p.pid,
		Time: p.micros(s.Start), Duration: float64(max(s.Duration(), 1)) / 1000, Args: map[string]any{},
	}
	for _, a := range s.AppendAttributes(nil) {
		slice.Args[a.Key] = a.Value()
	}
	if s.OnDevice() {
		onDevice := slice
		onDevice.TID = p.deviceTrack(s)
		p.write(onDevice)
	}
	if s.OnDevice() || s.Has(model.Enqueued) {
		slice.Category = "launch" // so that a sum over a kind has the work once, and nothing else
	}
	if s.Has(model.Enqueued | model.DeviceTimed) {
		from, to := s.OnHost()
		slice.Name = s.LaunchName()
		slice.Time = p.micros(from)
		slice.Duration = float64(max(to-from, 1)) / 1000
	}
	slice.TID = p.hostTrack(s)
	p.latest = max(p.latest, s.End)
	if s.Has(model.Unfinished) {
		p.unfinished = append(p.unfinished, unfinished{slice, s.ID, s.End})
	} else {
		p.write(slice)
	}
	p.addFlows(s, event{Name: "depend", Category: "depend", PID: p.pid, TID: slice.TID, Time: slice.Time})
	if m := p.memory.Add(s); m != nil {
		p.write(event{
			Phase: "C", Name: fmt.Sprintf("device %d memory", s.Device), PID: p.pid, Time: p.micros(s.End),
			Args: map[string]any{"bytes": m.InUse},
		})
	}
}

// hostTrack is the thread's own track, unless the span need not nest with the others there.
func (p *process) hostTrack(s *model.Span) int64 {
	thread := int64(s.TID)
	switch {
	case s.Kind.IsHost():
		return p.track(hostTracks+thread, fmt.Sprintf("thread %d host constructs", thread))
	case s.Kind == model.MPI && s.Call.Count > 1: // the polls of one loop lie across each other
		return p.lane(mpiTracks, maxNowaitLanes, s, "MPI polls")
	case s.Has(model.Crossing):
		return p.lane(crossingTracks, maxNowaitLanes, s, "overlapping ranges")
	case s.Kind == model.NamedRange:
		return p.track(rangeTracks+thread, fmt.Sprintf("thread %d ranges", thread))
	case s.Has(model.Drained):
		first := nowaitTracks + int64(s.Device)*maxNowaitLanes
		return p.lane(first, maxNowaitLanes, s, fmt.Sprintf("device %d nowait regions", s.Device))
	}
	return p.track(thread, fmt.Sprintf("thread %d", thread))
}

// addFlows draws an arrow from each span that this one waited for.
func (p *process) addFlows(s *model.Span, here event) {
	for _, id := range s.Links {
		if from, ok := p.sources[id]; ok {
			p.flows++
			to := here
			from.Phase, to.Phase = "s", "f"
			from.ID, to.ID = p.flows, p.flows
			to.Bind = "e"
			p.write(from)
			p.write(to)
		}
	}
	if s.Order.Depends && s.Region == nil {
		if len(p.sources) >= maxSources {
			clear(p.sources)
		}
		p.sources[s.ID] = here
	}
}
