// Package pprof writes time and bytes by site, or by stack, as a profile for
// go tool pprof. It imports the stages up to emitter.
package pprof

import (
	"cmp"
	"fmt"
	"io"

	"github.com/google/pprof/profile"

	"omptel/correlate"
	"omptel/emitter"
	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// Writer adds processes up, and writes the profile on Close.
type Writer struct {
	out       io.Writer
	profile   *profile.Profile
	locations map[source.Frame]*profile.Location
}

// New returns an empty profile.
func New(out io.Writer) *Writer {
	return &Writer{out: out, locations: map[source.Frame]*profile.Location{}, profile: &profile.Profile{
		SampleType: []*profile.ValueType{
			{Type: "time", Unit: "nanoseconds"}, {Type: "copied", Unit: "bytes"},
			{Type: "allocated", Unit: "bytes"}, {Type: "spans", Unit: "count"},
		},
		DefaultSampleType: "time",
		Mapping:           []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
	}}
}

// Close writes the profile.
func (w *Writer) Close() error { return w.profile.Compact().Write(w.out) }

type sampleKey struct {
	place     *pipeline.Place
	kind      correlate.Kind
	direction correlate.Direction
	region    correlate.Kind
	launch    bool
	stack     string
}

// Process returns the sink for a process's spans. An operation is a frame above
// its region, whose own time is what its operations leave.
func (w *Writer) Process(p *pipeline.Process) pipeline.Sink {
	w.profile.Mapping[0].File, w.profile.TimeNanos = p.Program, p.Start.UnixNano()
	samples, inOperations := map[sampleKey]*profile.Sample{}, map[uint64]int64{}
	return func(s *correlate.Span, place *pipeline.Place) {
		if s.Kind > correlate.UnknownRegion {
			return
		}
		root := cmp.Or(s.Region, s)
		key := sampleKey{place: place, kind: s.Kind, direction: s.Direction, region: root.Kind, launch: s.Has(correlate.Enqueued)}
		if len(root.Stack) > 0 {
			key.stack = fmt.Sprint(root.Stack)
		}
		sample := samples[key]
		if sample == nil {
			sample = &profile.Sample{Value: make([]int64, len(w.profile.SampleType)), Location: w.stack(p, s, place)}
			samples[key], w.profile.Sample = sample, append(w.profile.Sample, sample)
		}
		own := s.Duration()
		if s.Region != nil {
			inOperations[s.Parent] += own
		} else {
			own = max(0, own-inOperations[s.ID])
			delete(inOperations, s.ID)
		}
		sample.Value[0] += own
		sample.Value[3]++
		if s.Kind == correlate.Copy {
			sample.Value[1] += int64(s.Bytes)
		} else if s.Kind == correlate.Alloc && !s.Has(correlate.Failed) {
			sample.Value[2] += int64(s.Bytes)
		}
	}
}

func (w *Writer) stack(p *pipeline.Process, s *correlate.Span, place *pipeline.Place) (stack []*profile.Location) {
	add := func(name string, site *source.Site) {
		frame := source.Frame{Function: name, File: site.Path(), Line: site.Line}
		if w.locations[frame] == nil {
			id := uint64(len(w.locations) + 1)
			function := &profile.Function{ID: id, Name: name, Filename: frame.File}
			w.locations[frame] = &profile.Location{ID: id, Mapping: w.profile.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(site.Line)}}}
			w.profile.Function, w.profile.Location = append(w.profile.Function, function), append(w.profile.Location, w.locations[frame])
		}
		stack = append(stack, w.locations[frame])
	}
	if s.Has(correlate.Enqueued) {
		add("launch of "+emitter.Name(s, place), place.Site)
	} else {
		add(emitter.Name(s, place), place.Site)
	}
	if s.Region != nil {
		s = s.Region
		add(emitter.Name(s, place), place.Site)
	}
	for _, frame := range p.Frames(s) {
		add(cmp.Or(frame.Function, frame.Address()), frame)
	}
	return stack
}
