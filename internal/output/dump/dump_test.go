package dump

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/pipeline/pipelinetest"
)

// The main thread enters and leaves a target data construct. Another is killed in a region.
const program = `
	fact "executable=/bin/heat"
	fact "pid=1001"
	source 2 a.c:10 f
	source 4 a.c:20 g
	variable 6 u[0:n]
	0 device begin device=0 "generic-64bit"
	10 thread=1 target begin id=1 kind=2 site=2
	20 thread=1 data_op begin id=2 optype=2 region=1 bytes=80 src=0xa000 src_device=-1 dest=0xd000 variable=6 hashed=1
	35 thread=1 data_op end id=2 optype=2
	35 thread=1 content id=2 hash=0xabc
	40 thread=1 target end id=1 kind=2
	50 thread=7 target begin id=3 kind=1 site=4
	60 thread=1 target begin id=4 kind=3 site=2
	70 thread=1 target end id=4 kind=3`

func spans(t *testing.T, verbose bool) string {
	var out strings.Builder
	if _, err := Spans(t.Context(), &out, pipelinetest.Open(t, program), verbose); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTreeHasOnlyWhatRepeats(t *testing.T) {
	const want = `process heat complete=false lost=0 unmatched=0
  device 0 init [device=0 device.type=generic-64bit] #1
  enter data f a.c:10 [device=0 thread=0] #2
    copy to device [device=0 bytes=80 copy.direction=h2d timing=host variable=u[0:n]] #3
  target g a.c:20 [device=0 unfinished=true thread=1 error] #5
  exit data f a.c:10 [device=0 thread=0 closes=#2] #6
`
	if diff := cmp.Diff(want, spans(t, false)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestVerboseTreeHasTimesAndAddresses(t *testing.T) {
	got := spans(t, true)
	for _, want := range []string{"address.host=0xa000 address.device=0xd000", "thread.id=1001 duration_ns=15 start_ns=20] #3", "data_region.duration_ns=60"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestEventsGiveTheTextFormBack(t *testing.T) {
	const want = `fact "executable=/bin/a\nb"
0 thread=0 device begin device=0 "sm \x1b90"
10 thread=2 target begin id=0x1 kind=1 site=2 device=-1 task=0x1 target_task=0x0 stack=0
20 thread=1 register event=12 answer=5 by=go
30 thread=2 target end id=0x1 kind=1
`
	var got strings.Builder
	if damage, err := Events(&got, pipelinetest.Open(t, want).File); err != nil || len(damage) > 0 {
		t.Fatal(damage, err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
