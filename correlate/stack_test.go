package correlate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

func TestStacksGoByTheirThreadsNumbers(t *testing.T) {
	spans, _ := pipelinetest.Spans(t, `
		source 2 a.c:3 f
		source 4 a.c:9 main
		1 thread=1 stack number=1 "\x02\x00\x00\x00\x04\x00\x00\x00"
		2 thread=1 target beginend kind=1 stack=1
		3 thread=1 target beginend kind=1 stack=1
		4 thread=1 target beginend kind=1
		5 thread=2 target beginend kind=1 stack=1
		6 thread=1 stack number=1 cut=1 "\x02\x00\x00\x00"
		7 thread=1 target beginend kind=1 stack=1
		8 thread=1 stack "\x04\x00\x00\x00"
		9 thread=1 target beginend kind=1
		10 thread=1 target beginend kind=1`)
	var got []string
	for _, s := range spans {
		got = append(got, s.Stack.Trace())
	}
	const whole = "f a.c:3\nmain a.c:9"
	want := []string{whole, whole, "", model.CutMark, "f a.c:3\n" + model.CutMark, "main a.c:9", ""}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
