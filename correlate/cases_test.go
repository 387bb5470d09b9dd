package correlate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// The lines that cases begin with. A device's own span has the id 1.
const (
	sources    = "source 2 a.c:2 f\nsource 4 a.c:4 f\nsource 6 a.c:6 f omp_target_memset\n"
	hostPlugin = "0 device begin device=0 \"generic-64bit\"\n"
	gpu        = "0 device begin device=0 \"gfx90a\"\n"
)

// A testCase is a journal in text form, in which lines that begin with > are
// the spans that it must give, in order, and then the counts of what did not fit.
type testCase struct{ name, text string }

func check(t *testing.T, cases []testCase) { checkAfterDropping(t, 0, 0, cases) }

// checkAfterDropping reads each journal as a ring with that Dropped and ContextTime.
func checkAfterDropping(t *testing.T, dropped, contextTime int64, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			records := sources
			var want, got []string
			for line := range strings.Lines(c.text) {
				if span, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok {
					want = append(want, span)
				} else {
					records += line
				}
			}
			j := pipelinetest.Open(t, records)
			j.File.Dropped, j.File.ContextTime = dropped, contextTime
			late := ""
			result, err := j.Read(t.Context(), func(s *model.Span) {
				if s.Kind == model.RangePassed {
					late = " late"
				} else if s.Kind != model.Device && !s.Kind.IsProgress() {
					got = append(got, describe(s)+late)
					late = ""
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			for _, count := range []string{field("unmatched", result.Unmatched), field("unjoined", result.Unjoined), field("clamped", result.Clamped),
				field("dropped", result.Dropped), field("timeless", result.Timeless)} {
				if count != "" {
					got = append(got, count[1:])
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf(" %s=%v", name, value)
}

// describe leaves out what is 0, the device included.
func describe(s *model.Span) string {
	text := fmt.Sprintf("%d %v %d-%d", s.ID, s.Kind, s.Start, s.End) + field("in", s.Parent) + field("line", s.Site().Line) +
		field("device", s.Device) + field("way", s.Direction) + field("bytes", s.Bytes) + field("teams", s.Teams)
	if s.Links != nil {
		text += fmt.Sprint(" after=", s.Links)
	}
	if s.Kind == model.NamedRange {
		text += field("range", s.Range.Path)
	}
	if s.DataEntry != nil {
		text += field("closes", s.DataEntry.ID)
	}
	for _, flag := range []struct {
		model.Flags
		name string
	}{
		{model.Nowait, "nowait"}, {model.Unfinished, "unfinished"}, {model.EndInferred, "inferred"}, {model.Failed, "failed"},
		{model.HostFallback, "fallback"}, {model.Enqueued, "enqueued"}, {model.DeviceTimed, "timed"}, {model.Clamped, "clamped"},
		{model.Estimated, "estimated"}, {model.EndsAtEnqueue, "early"}, {model.PartOfLoad, "setup"}, {model.Pinned, "pinned"},
		{model.EmptyRange, "empty"}, {model.Crossing, "crossing"},
	} {
		if s.Has(flag.Flags) {
			text += " " + flag.name
		}
	}
	return text
}
