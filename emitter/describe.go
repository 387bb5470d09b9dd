package emitter

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"

	"omptel/correlate"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// Name says what a span is and where it comes from.
func Name(s *correlate.Span, place *pipeline.Place) string {
	switch s.Kind {
	case correlate.Device:
		return fmt.Sprintf("device %d init", s.Device)
	case correlate.Load:
		return fmt.Sprintf("device %d load", s.Device)
	case correlate.Kernel:
		return "kernel " + cmp.Or(place.Function, place.Where())
	}
	name := verb(s.Kind, s.Direction)
	if s.Kind == correlate.Sync {
		name = s.Name
	}
	if s.Region != nil {
		return name
	}
	return name + " " + place.Label()
}

func verb(kind correlate.Kind, direction correlate.Direction) string {
	switch direction {
	case correlate.HostToDevice:
		return "copy to device"
	case correlate.DeviceToHost:
		return "copy from device"
	case correlate.DeviceToDevice:
		return "copy between devices"
	}
	return strings.ReplaceAll(kind.String(), "_", " ")
}

// Problem is the description of a span's error status, or "".
func Problem(s *correlate.Span) string {
	switch {
	case s.Has(correlate.Unfinished):
		return "the end never came"
	case s.Has(correlate.Failed):
		return "the allocation failed"
	}
	return ""
}

type attributes []attribute.KeyValue

func (a *attributes) text(key, value string) {
	if value != "" {
		*a = append(*a, attribute.String(key, value))
	}
}

func (a *attributes) number(key string, value int64) { *a = append(*a, attribute.Int64(key, value)) }

// positive leaves a zero out.
func (a *attributes) positive(key string, value uint64) {
	if value > 0 {
		a.number(key, int64(min(value, 1<<63-1)))
	}
}

func (a *attributes) flag(key string, set bool) {
	if set {
		*a = append(*a, attribute.Bool(key, true))
	}
}

func (a *attributes) address(key string, value uint64) {
	if value != 0 {
		a.text(key, "0x"+strconv.FormatUint(value, 16))
	}
}

func (a *attributes) place(place *pipeline.Place) {
	a.text("code.file.path", place.File)
	a.positive("code.line.number", uint64(place.Line))
	a.positive("omp.line.near", uint64(place.NearLine))
	a.text("code.function.name", place.Function)
	if place.Line == 0 && place.Offset != 0 {
		a.text("omp.code.address", place.Address())
	}
}

// Attributes appends a span's attributes to list. docs/spans.md is their reference.
func Attributes(list []attribute.KeyValue, p *pipeline.Process, s *correlate.Span, place *pipeline.Place) []attribute.KeyValue {
	a := attributes(list)
	a.text("omp.kind", s.Kind.String())
	if s.Device != correlate.NoDevice {
		a.number("omp.device", int64(s.Device))
	}
	switch {
	case s.Kind.IsOperation():
		a.operation(s, place)
		a.text("omp.variable", p.Variable(s.Variable))
	case s.Kind == correlate.Device:
		a.text("omp.device.type", text.Valid(s.Name))
	case s.Kind == correlate.Load:
		a.positive("omp.image.bytes", s.Bytes)
	}
	a.flag("omp.nowait", s.Has(correlate.Nowait))
	a.flag("omp.unfinished", s.Has(correlate.Unfinished))
	a.flag("omp.untimed", s.Has(correlate.Untimed))
	a.flag("omp.end_inferred", s.Has(correlate.EndInferred))
	a.flag("omp.host_fallback", s.Has(correlate.HostFallback))
	a.positive("omp.threads", uint64(s.Threads))
	a.positive("omp.task.id", s.TaskID)
	if by := s.Creator; by != nil {
		a.number("omp.creator.thread.id", int64(by.TID))
		a.positive("omp.creator.task.id", by.Task)
		a.number("omp.start_delay_ns", max(0, s.Start-by.Time))
	}
	a.positive("omp.wait_ns", uint64(s.Waited))
	if s.Opening != nil {
		a.number("omp.data_region.duration_ns", s.End-s.Opening.Start)
	}
	if s.Kind != correlate.Device && s.Kind != correlate.Load {
		a.place(place)
		a.text("code.stacktrace", stackTrace(p, s))
		a.number("thread.id", int64(s.TID))
		if !s.Has(correlate.Untimed | correlate.Unfinished) {
			a.number("omp.duration_ns", s.Duration())
		}
	}
	return a
}

func (a *attributes) operation(s *correlate.Span, place *pipeline.Place) {
	if s.Bytes > 0 || s.Kind == correlate.Alloc || s.Kind == correlate.Copy {
		a.number("omp.bytes", int64(min(s.Bytes, 1<<63-1)))
	}
	a.text("omp.copy.direction", s.Direction.String())
	if s.Source != correlate.NoDevice {
		a.number("omp.copy.source_device", int64(s.Source))
	}
	switch {
	case s.Has(correlate.DeviceTimed):
		a.text("omp.timing", "device")
		a.positive("omp.enqueue_ns", uint64(s.Launch.End-s.Launch.Start))
		a.number("omp.queue_delay_ns", max(0, s.Start-s.Launch.End))
		a.positive("omp.teams.granted", uint64(s.Launch.GrantedTeams))
		a.flag("omp.timing.clamped", s.Has(correlate.Clamped))
		a.flag("omp.timing.estimated", s.Has(correlate.Estimated))
	case s.Kind == correlate.Kernel, s.Kind == correlate.Copy, s.Has(correlate.Enqueued):
		a.text("omp.timing", "host")
		a.flag("omp.launch_only", s.Has(correlate.Enqueued))
	}
	// LLVM passes 0 or -1 where the program left the number of teams open.
	a.positive("omp.teams.requested", uint64(max(0, int32(s.Teams))))
	if s.Region == nil {
		a.text("omp.routine", place.Routine)
	}
	a.address("omp.address.host", s.Host)
	a.address("omp.address.device", s.Address)
}

func stackTrace(p *pipeline.Process, s *correlate.Span) string {
	const longest = 8 << 10
	var out strings.Builder
	for _, frame := range p.Frames(s) {
		if out.Len() < longest {
			out.WriteString(frame.Label() + "\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}
