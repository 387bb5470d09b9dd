package correlate_test

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// A nowait region on thread 2 that maps 8 bytes, as LLVM's CUDA plugin reports it.
const enqueued = gpu + `
	1 thread=1 task id=0x4000000000000005 parent=1 flags=8 site=2
	2 thread=2 target begin id=1 kind=1 site=2 task=0x4000000000000005
	3 thread=2 data_op beginend id=2 optype=1 region=1 bytes=8 dest=0xa src_device=1
	4 thread=2 target end id=1 kind=1
	> 3 alloc 3-3 in=2 line=2 bytes=8
`

const lateFree = `
	50 thread=3 data_op begin id=3 optype=4 src=0xa dest_device=-1 site=7 task=0x4000000000000005
	51 thread=3 data_op end id=3 optype=4
	> 4 free 50-51 in=2 line=2 bytes=8
`

func TestNowaitRegions(t *testing.T) {
	check(t, []testCase{
		{"it lasts until its task completes, and has its frees", enqueued + lateFree + `
			52 thread=3 switch prior=0x4000000000000005 status=1
			> 2 target 2-52 line=2 nowait`},
		{"a poll is no completion", enqueued + `
			10 thread=3 switch prior=0x4000000000000005 status=7
			20 thread=3 switch prior=0x4000000000000005 status=1
			> 2 target 2-20 line=2 nowait`},
		{"without completions, a late free shows the end", enqueued + lateFree + `
			60 thread=1 join
			> 2 target 2-51 line=2 nowait`},
		{"without either, the end is unknown", enqueued + `
			60 thread=1 join
			61 thread=1 control command=3
			> 2 target 2-4 line=2 nowait early
			> 4 control 61-61 device=-1`},
		{"at a kill it is in flight", "0 register event=6 answer=5\n" + enqueued + `
			60 thread=1 depend
			> 2 target 2-60 line=2 nowait unfinished`},
		{"at a clean exit it is not", "0 register event=6 answer=5\n" + enqueued + `
			60 state state=3
			> 2 target 2-4 line=2 nowait early`},
		{"on the host plugin its work is done at the end callback", hostPlugin + `
			1 task id=0x4000000000000005 parent=1 flags=8
			2 target begin id=1 kind=1 task=0x4000000000000005
			4 target end id=1 kind=1
			9 switch prior=0x4000000000000005 status=1
			> 2 target 2-4 nowait`},
	})
}

func TestRegionsThatNeverCompleteAreHandedOn(t *testing.T) {
	const regions, mostKept, step = 10000, 4096, 2 * model.MaxClockLag
	var records strings.Builder
	for i := int64(1); i <= regions; i++ {
		fmt.Fprintf(&records, "%[1]d task id=%#[2]x flags=8\n%[1]d target begin id=%[1]d kind=1 task=%#[2]x\n%[1]d target end id=%[1]d kind=1\n", i*step, 1<<62|i)
	}
	var seen, clock int64
	pipelinetest.Read(t, gpu+records.String(), func(s *model.Span) {
		clock = max(clock, s.End)
		if s.Kind != model.Target {
			return
		}
		// A tick comes before a span that was held back, so the clock says for how long.
		seen++
		if s.Start != seen*step || clock != min(seen+mostKept, regions)*step || !s.Has(model.EndsAtEnqueue) {
			t.Fatalf("region %d is %s, handed on at %d", seen, describe(s), clock)
		}
	})
	if seen != regions {
		t.Errorf("got %d regions", seen)
	}
}

// A region waits from its kernel's launch to its end, but for its free and for the launch of a copy that returns at once.
func TestWaitingIncludesACopyThatBlocks(t *testing.T) {
	const blocks, returns = 60 - 3 - (58 - 55), 60 - 3 - (58 - 55) - (54 - 4)
	for _, c := range []struct {
		device string
		bytes  int
		want   int64
	}{{"sm_90", 8, blocks}, {"gfx90a", 1<<20 - 1, returns}, {"gfx90a", 1 << 20, blocks}} {
		spans, _ := pipelinetest.Spans(t, fmt.Sprintf(`
			0 device begin device=0 %q
			1 target begin id=1 kind=1
			2 submit begin id=2 region=1
			3 submit end id=2
			4 data_op begin id=3 optype=3 region=1 bytes=%d dest_device=1
			54 data_op end id=3 optype=3
			55 data_op begin id=4 optype=4 region=1 dest_device=-1
			58 data_op end id=4 optype=4
			60 target end id=1 kind=1`, c.device, c.bytes))
		if got := spans[len(spans)-1].Waited; got != c.want {
			t.Errorf("%+v: the region waited for %d", c, got)
		}
	}
}
