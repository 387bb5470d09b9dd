package model

import (
	"math"
	"strconv"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Attribute is a named value that describes a span or a process.
type Attribute struct {
	Key    string
	Type   AttributeType
	Text   string
	Number int64
}

// AttributeType says which field of an Attribute holds its value.
type AttributeType uint8

// The types. A flag has no field: it is there only when it is true.
const (
	TextAttribute AttributeType = iota
	NumberAttribute
	FlagAttribute
)

// Value returns a string, an int64 or true.
func (a Attribute) Value() any {
	switch a.Type {
	case NumberAttribute:
		return a.Number
	case FlagAttribute:
		return true
	}
	return a.Text
}

// Attributes is a list that its methods append to.
type Attributes []Attribute

// Text leaves an empty value out.
func (a *Attributes) Text(key, value string) {
	if value != "" {
		*a = append(*a, Attribute{Key: key, Text: value})
	}
}

// Number adds any value.
func (a *Attributes) Number(key string, value int64) {
	*a = append(*a, Attribute{Key: key, Type: NumberAttribute, Number: value})
}

// Positive leaves a zero out.
func (a *Attributes) Positive(key string, value uint64) {
	if value > 0 {
		a.Number(key, int64(min(value, math.MaxInt64)))
	}
}

// Flag leaves a false one out.
func (a *Attributes) Flag(key string, set bool) {
	if set {
		*a = append(*a, Attribute{Key: key, Type: FlagAttribute})
	}
}

func (a *Attributes) address(key string, value uint64) {
	if value != 0 {
		a.Text(key, "0x"+strconv.FormatUint(value, 16))
	}
}

// Site adds a place in the source.
func (a *Attributes) Site(site *source.Site) {
	a.Text("code.file.path", site.File)
	a.Positive("code.line.number", uint64(site.Line))
	a.Positive("omp.line.near", uint64(site.NearLine))
	a.Text("code.function.name", site.Function)
	if lambda := site.Lambda; lambda != nil {
		a.Text("omp.lambda.file.path", lambda.File)
		a.Positive("omp.lambda.line.number", uint64(lambda.Line))
		a.Text("omp.lambda.function.name", lambda.ShortName())
	}
	if site.Line == 0 && site.Offset != 0 {
		a.Text("omp.code.address", site.Address())
	}
}

// AppendAttributes appends the span's attributes to a. docs/spans.md is their reference.
func (s *Span) AppendAttributes(a Attributes) Attributes {
	a.Text("omp.kind", s.Kind.String())
	if s.Device != NoDevice {
		a.Number("omp.device", int64(s.Device))
	}
	switch {
	case s.Kind.IsOperation():
		a.operation(s)
		a.Text("omp.variable", s.Variable)
	case s.Kind == Device:
		a.Text("omp.device.type", text.Valid(s.Type))
	case s.Kind == Load:
		a.Positive("omp.image.bytes", s.Bytes)
	case s.Kind == MPI:
		a.mpi(s)
	case s.Kind == NamedRange:
		a.Text("omp.range.domain", s.Type)
		a.Flag("omp.range.began_earlier", s.Has(BeganEarlier))
	}
	if s.Range != nil && s.Region == nil {
		a.Text("omp.range", s.Range.Path)
	}
	a.Flag("omp.nowait", s.Has(Nowait))
	a.Flag("omp.launch_only", s.Has(EndsAtEnqueue))
	a.Flag("omp.unfinished", s.Has(Unfinished))
	a.Flag("omp.untimed", s.Has(Untimed))
	a.Flag("omp.end_inferred", s.Has(EndInferred))
	a.Flag("omp.host_fallback", s.Has(HostFallback))
	a.Positive("omp.threads", uint64(s.Threads))
	a.Positive("omp.task.id", s.TaskID)
	if by := s.Creator; by != nil {
		a.Number("omp.creator.thread.id", int64(by.TID))
		a.Positive("omp.creator.task.id", by.Task)
		a.Number("omp.start_delay_ns", max(0, s.Start-by.Time))
	}
	a.Positive("omp.wait_ns", uint64(s.Waited))
	if s.DataEntry != nil {
		a.Number("omp.data_region.duration_ns", s.End-s.DataEntry.Start)
	}
	if s.Kind != Device && s.Kind != Load {
		a.Site(s.Site())
		a.Text("code.stacktrace", s.Stack.Trace())
		a.Number("thread.id", int64(s.TID))
		if !s.Has(Untimed | Unfinished) {
			a.Number("omp.duration_ns", s.Duration())
		}
	}
	return a
}

func (a *Attributes) operation(s *Span) {
	if s.Bytes > 0 || s.Kind == Alloc || s.Kind == Copy {
		a.Number("omp.bytes", int64(min(s.Bytes, math.MaxInt64)))
	}
	a.Text("omp.copy.direction", s.Direction.String())
	if s.SourceDevice != NoDevice {
		a.Number("omp.copy.source_device", int64(s.SourceDevice))
	}
	switch {
	case s.Has(DeviceTimed):
		a.deviceTimed(s)
	case s.Kind == Kernel, s.Kind == Copy, s.Has(Enqueued):
		a.Text("omp.timing", "host")
		a.Flag("omp.launch_only", s.Has(Enqueued))
		a.Flag("omp.may_include_wait", s.MayWait())
	}
	a.Flag("omp.pinned_host_memory", s.Has(Pinned))
	a.Positive("omp.teams.requested", uint64(s.Teams))
	if s.Region == nil {
		a.Text("omp.routine", s.Site().Routine)
	}
	a.address("omp.address.host", s.Host)
	a.address("omp.address.device", s.Address)
}

func (a *Attributes) mpi(s *Span) {
	a.Text("mpi.function", s.Site().Routine)
	if s.Call.To != NoRank {
		a.Number("mpi.to_rank", int64(s.Call.To))
	}
	if s.Call.From != NoRank {
		a.Number("mpi.from_rank", int64(s.Call.From))
	}
	if s.Call.Count > 1 {
		a.Positive("mpi.polls", s.Call.Count)
		a.Number("mpi.polls.time_ns", s.Call.Time)
	}
}

func (a *Attributes) deviceTimed(s *Span) {
	a.Text("omp.timing", "device")
	a.Positive("omp.enqueue_ns", uint64(s.Launch.End-s.Launch.Start))
	a.Number("omp.queue_delay_ns", max(0, s.Start-s.Launch.End))
	a.Positive("omp.teams.granted", uint64(s.Launch.GrantedTeams))
	a.Positive("omp.threads.granted", uint64(s.Launch.GrantedThreads))
	a.Positive("omp.stream", uint64(s.Launch.Stream))
	a.Flag("omp.timing.clamped", s.Has(Clamped))
	a.Flag("omp.timing.estimated", s.Has(Estimated))
}

// AppendAttributes appends those of the process's own span that say how complete its trace is.
// spans is how many it has. docs/spans.md is their reference.
func (r *Result) AppendAttributes(a Attributes, spans int) Attributes {
	a.Text("omp.kind", "process")
	a.Flag("omp.unfinished", !r.Complete())
	a.Positive("process.exit.code", uint64(r.StatusAtClose))
	a.Flag("omp.paused", r.Paused)
	a.Number("omp.spans", int64(spans))
	a.Positive("omp.lost_events", r.Lost)
	a.Positive("omp.dropped_ns", uint64(r.DroppedTime))
	a.Positive("omp.unmatched_events", r.Unmatched)
	a.Positive("omp.device_records.unjoined", r.Unjoined)
	a.Positive("omp.device_records.clamped", r.Clamped)
	a.Flag("omp.damaged", len(r.Damage) > 0)
	return a
}
