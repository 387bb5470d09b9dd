package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/journal/journaltest"
	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/source"
)

func open(t *testing.T, path string) *pipeline.Journal {
	j, err := pipeline.Open(path, new(source.Modules), source.DWARFAlways)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.Close)
	return j
}

// regions is n regions with a kernel each, on three threads in turn, the first at a time.
func regions(time, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `
			%[1]d0 thread=%[2]d target begin id=%[1]d kind=1
			%[1]d1 thread=%[2]d submit beginend id=%[1]d region=%[1]d
			%[1]d2 thread=%[2]d target end id=%[1]d kind=1`, time/10+i, 1+i%3)
	}
	return text.String()
}

func TestFollowGivesWhatReadGives(t *testing.T) {
	const steps, step, perStep = 8, 10_000_000, 30
	g := journaltest.NewGrowing(t, "pid=1")
	g.Add("1 thread=4 target begin id=1 kind=1") // it never ends
	var followed, read []model.Span
	var now, caughtUp, clock int64
	exiting := make(chan struct{})
	close(exiting) // so that Follow hardly pauses
	live := pipeline.Live{Exiting: exiting, Now: func() int64 { return now }, CaughtUp: func(limit int64) {
		caughtUp = limit
		done := int(now / step)
		if len(followed) != 2*perStep*done {
			t.Fatalf("%d spans after %d steps", len(followed), done)
		}
		if done == steps {
			g.Add(fmt.Sprint(now, " state state=3"))
		} else {
			g.Add(regions(int(now)+100, perStep))
			g.Append(uint32(1 + done%3))
			g.Empty(uint32(1 + done%3))
		}
		now += step
	}}
	got, err := open(t, g.Path).Follow(t.Context(), live, func(s *model.Span) {
		followed = append(followed, *s)
		clock = max(clock, s.End)
		if clock < caughtUp-model.MaxClockLag {
			t.Errorf("the clock is at %d, after the journal had been read up to %d", clock, caughtUp)
		}
	})
	want, readErr := open(t, g.Path).Read(t.Context(), func(s *model.Span) { read = append(read, *s) })
	if err != nil || readErr != nil || len(read) != 2*perStep*steps+1 || got.Damage != nil {
		t.Fatalf("%d spans, errors %v and %v, result %+v", len(read), err, readErr, got)
	}
	if diff := cmp.Diff(read, followed) + cmp.Diff(want.Summary, got.Summary); diff != "" {
		t.Error(diff)
	}
}

func TestCancellation(t *testing.T) {
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	spans := 0
	result, err := pipelinetest.Open(t, regions(10, 4000)).Read(ctx, func(*model.Span) { spans++; cancel(cause) })
	if result != nil || !errors.Is(err, cause) || spans == 8000 {
		t.Errorf("Read gave %d spans, %v and %v", spans, result, err)
	}

	ctx, cancel = context.WithCancelCause(t.Context())
	live := pipeline.Live{Now: func() int64 { return 1e9 }, CaughtUp: func(int64) { cancel(cause) }}
	if result, err := pipelinetest.Open(t, regions(10, 1)).Follow(ctx, live, func(*model.Span) {}); result != nil || !errors.Is(err, cause) {
		t.Errorf("Follow gave %v and %v", result, err)
	}
}

func TestRecordsAfterTheCloseAreCountedAsLate(t *testing.T) {
	text := regions(10, 1) + "\n50 state state=3" + regions(100, 1)
	spans, read := pipelinetest.Spans(t, text)
	live := pipeline.Live{Now: func() int64 { return 1e9 }}
	followed, err := pipelinetest.Open(t, text).Follow(t.Context(), live, func(*model.Span) {})
	if err != nil || len(spans) != 2 || read.Late != 3 || followed.Late != 3 || read.End != 50 {
		t.Errorf("%d spans, read %+v, followed %+v, error %v", len(spans), read, followed, err)
	}
}
