// Package pprof writes time and bytes by site, or by stack, as a profile for
// go tool pprof. It imports model.
package pprof

import (
	"cmp"
	"fmt"
	"io"

	"github.com/google/pprof/profile"

	"omptel/internal/model"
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

// End notes in the profile's comments by what it is filtered, which part of the
// run it has, and how a process ended unless that was cleanly.
func (w *Writer) End(result *model.Result, scope *model.Scope) {
	if flags := scope.Flags(); flags != "" && len(w.profile.Comments) == 0 {
		w.profile.Comments = append(w.profile.Comments, "Filtered by "+flags)
	}
	if note := result.CoverageNote(); note != "" {
		w.profile.Comments = append(w.profile.Comments, fmt.Sprintf("%s (pid %d): %s", result.Program, result.PID, note))
	}
	if ending := result.Ending(); ending != "" {
		w.profile.Comments = append(w.profile.Comments, fmt.Sprintf("%s (pid %d) %s", result.Program, result.PID, ending))
	}
}

// Close writes the profile.
func (w *Writer) Close() error { return w.profile.Compact().Write(w.out) }

type sampleKey struct {
	key       *model.Key
	kind      model.Kind
	direction model.Direction
	launch    bool
	stack     *model.Stack
	within    *model.Range
}

// Process returns the sink for a process's spans. An operation is a frame above
// its region, whose own time is what its operations leave. Ranges are the outermost frames.
func (w *Writer) Process(p *model.Process) model.Sink {
	w.profile.Mapping[0].File, w.profile.TimeNanos = p.Program, p.Start.UnixNano()
	samples, inOperations := map[sampleKey]*profile.Sample{}, map[uint64]int64{}
	return func(s *model.Span) {
		if !s.Counts() {
			return
		}
		key := sampleKey{s.Key, s.Kind, s.Direction, s.Has(model.Enqueued), s.CallStack(), s.Range}
		sample := samples[key]
		if sample == nil {
			sample = &profile.Sample{Value: make([]int64, len(w.profile.SampleType)), Location: w.stack(s)}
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
		if s.Kind == model.Copy {
			sample.Value[1] += int64(s.Bytes)
		} else if s.Kind == model.Alloc && !s.Has(model.Failed|model.Pinned) {
			sample.Value[2] += int64(s.Bytes)
		}
	}
}

func (w *Writer) stack(s *model.Span) (stack []*profile.Location) {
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
	if s.Has(model.Enqueued) {
		add(s.LaunchName(), s.Site())
	} else {
		add(s.Name(), s.Site())
	}
	if s.Region != nil {
		add(s.Key.Name(), s.Site())
	}
	for _, frame := range s.CallStack().Frames() {
		add(cmp.Or(frame.ShortName(), frame.Address()), frame)
	}
	if s.CallStack() != nil && s.CallStack().Cut {
		add(model.CutMark, new(source.Site))
	}
	for r := s.Range; r != nil; r = r.Parent {
		add(r.Name, new(source.Site))
	}
	return stack
}
