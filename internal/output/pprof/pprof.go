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
	comment := func(words string) { w.profile.Comments = append(w.profile.Comments, words) }
	if flags := scope.Flags(); flags != "" && len(w.profile.Comments) == 0 {
		comment("Filtered by " + flags)
	}
	process := fmt.Sprintf("%s (pid %d)", result.Program, result.PID)
	if note := result.CoverageNote(); note != "" {
		comment(process + ": " + note)
	}
	if ending := result.Ending(); ending != "" {
		comment(process + " " + ending)
	}
}

// Close writes the profile.
func (w *Writer) Close() error { return w.profile.Compact().Write(w.out) }

// The indexes of a sample's values, in the order of the profile's SampleType.
const (
	timeValue = iota
	copiedValue
	allocatedValue
	spansValue
)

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
	w.profile.Mapping[0].File = p.Program
	w.profile.TimeNanos = p.Start.UnixNano()
	samples := map[sampleKey]*profile.Sample{}
	inOperations := map[uint64]int64{} // their time, by the id of a region that is still to come
	return func(s *model.Span) {
		if !s.Counts() {
			return
		}
		key := sampleKey{s.Key, s.Kind, s.Direction, s.Has(model.Enqueued), s.CallStack(), s.Range}
		sample := samples[key]
		if sample == nil {
			sample = &profile.Sample{Value: make([]int64, len(w.profile.SampleType)), Location: w.stack(s)}
			samples[key] = sample
			w.profile.Sample = append(w.profile.Sample, sample)
		}
		own := s.Duration()
		if s.Region != nil {
			inOperations[s.Parent] += own
		} else {
			own = max(0, own-inOperations[s.ID])
			delete(inOperations, s.ID)
		}
		sample.Value[timeValue] += own
		sample.Value[spansValue]++
		if s.Kind == model.Copy {
			sample.Value[copiedValue] += int64(s.Bytes)
		} else if s.Kind == model.Alloc && !s.Has(model.Failed|model.Pinned) {
			sample.Value[allocatedValue] += int64(s.Bytes)
		}
	}
}

// location returns the one for a name at a site, and adds it if it is new.
func (w *Writer) location(name string, site *source.Site) *profile.Location {
	frame := source.Frame{Function: name, File: site.Path(), Line: site.Line}
	if known := w.locations[frame]; known != nil {
		return known
	}
	id := uint64(len(w.locations) + 1)
	function := &profile.Function{ID: id, Name: name, Filename: frame.File}
	location := &profile.Location{
		ID: id, Mapping: w.profile.Mapping[0], Line: []profile.Line{{Function: function, Line: int64(site.Line)}},
	}
	w.locations[frame] = location
	w.profile.Function = append(w.profile.Function, function)
	w.profile.Location = append(w.profile.Location, location)
	return location
}

func (w *Writer) stack(s *model.Span) (stack []*profile.Location) {
	add := func(name string, site *source.Site) { stack = append(stack, w.location(name, site)) }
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
