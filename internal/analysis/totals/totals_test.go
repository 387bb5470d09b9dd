package totals

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/pipeline/pipelinetest"
)

// Devices 0 and 1 are synchronous. Device 2 gives only the times of launches.
const header = `
	source 2 a.c:10 f
	source 4 a.c:10 f   # another address of the same line
	source 6 a.c:20 f
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "generic-64bit"
	0 device begin device=2 "sm_90"
`

var withUnexported = cmp.AllowUnexported(Tally{})

func timed(count, bytes uint64, time int64) Tally {
	return Tally{Count: count, Bytes: bytes, Time: time, timedBytes: bytes}
}

func TestWork(t *testing.T) {
	for name, test := range map[string]struct {
		journal string
		want    Work
	}{
		"a block's life": {`
			10 data_op begin id=1 optype=1 bytes=800 src_device=-1
			11 data_op end id=1 optype=1 dest=0xd000
			20 data_op begin id=2 optype=2 bytes=700 src_device=-1
			22 data_op end id=2 optype=2
			30 data_op begin id=3 optype=3 bytes=600 dest_device=-1
			33 data_op end id=3 optype=3
			40 data_op begin id=4 optype=3 bytes=500 dest_device=1
			44 data_op end id=4 optype=3
			50 data_op begin id=5 optype=8 bytes=400
			55 data_op end id=5 optype=8
			60 data_op begin id=6 optype=4 src=0xd000
			66 data_op end id=6 optype=4`,
			Work{
				Allocs: timed(1, 800, 1), H2D: timed(1, 700, 2), D2H: timed(1, 600, 3),
				D2D: timed(1, 500, 4), Memsets: timed(1, 400, 5), Frees: timed(1, 800, 6),
			}},
		"a failed allocation has no bytes": {`
			10 data_op begin id=1 optype=1 bytes=800 src_device=-1
			11 data_op end id=1 optype=1 dest=0`,
			Work{FailedAllocs: 1}},
		"a launch is not the kernel's time": {`
			10 target begin id=1 kind=1 device=2
			20 submit begin id=2 region=1
			25 submit end id=2
			90 target end id=1 kind=1`,
			Work{Regions: timed(1, 0, 80), Kernels: Tally{Count: 1, LaunchOnly: 1, LaunchTime: 5}, Waited: 65}},
		"untimed and unfinished copies have bytes and no time": {`
			10 data_op beginend id=1 optype=2 bytes=100 src_device=-1
			20 data_op begin id=2 optype=2 bytes=200 src_device=-1
			90 state state=3`,
			Work{H2D: Tally{Count: 2, Bytes: 300}}},
	} {
		t.Run(name, func(t *testing.T) {
			spans, _ := pipelinetest.Spans(t, header+test.journal)
			var table Table
			for _, s := range spans {
				table.Add(s)
			}
			var got Work
			for _, row := range table.Rows {
				got.Add(&row.Work)
			}
			if diff := cmp.Diff(test.want, got, withUnexported); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestBandwidthCountsOnlyTimedBytes(t *testing.T) {
	launched := Tally{Count: 1, Bytes: 9000, LaunchOnly: 1, LaunchTime: 7}
	work := Work{H2D: timed(1, 300, 40), D2H: launched, D2D: timed(1, 100, 60)}
	if got := work.Copies().Bandwidth(); got != 4e9 {
		t.Errorf("400 bytes in 100 ns gave %g bytes a second", got)
	}
	if got := launched.Bandwidth(); got != 0 {
		t.Errorf("a launch gave %g bytes a second", got)
	}
}

func TestRowsDependNeitherOnOrderNorOnMerging(t *testing.T) {
	spans, _ := pipelinetest.Spans(t, header+`
		100 target begin id=1 kind=1 site=2
		110 target end id=1 kind=1
		200 target begin id=2 kind=9 site=4   # nowait, and the fifth span after three devices
		210 submit begin id=3 region=2
		230 submit end id=3
		250 target end id=2 kind=9
		300 target begin id=4 kind=4 site=2   # another kind
		310 target end id=4 kind=4
		400 target begin id=5 kind=1 site=6   # another line
		410 target end id=5 kind=1`)
	var forward, backward, early, late Table
	for _, s := range spans {
		forward.Add(s)
		if s.Start < 200 {
			early.Add(s)
		} else {
			late.Add(s)
		}
	}
	for _, s := range slices.Backward(spans) {
		backward.Add(s)
	}
	if len(forward.Rows) != 3 {
		t.Fatalf("%d rows, want 3", len(forward.Rows))
	}
	early.Rows[0].Merge(late.Rows[0])
	want := &Row{
		Key: forward.Rows[0].Key, Own: timed(2, 0, 60), Work: Work{Regions: timed(2, 0, 60), Kernels: timed(1, 0, 20)},
		Nowait: true, First: 100, Last: 250, Slowest: 50, SlowestID: 5,
	}
	for name, got := range map[string]*Row{"forward": forward.Rows[0], "backward": backward.Rows[2], "merged": early.Rows[0]} {
		if diff := cmp.Diff(want, got, withUnexported); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}
