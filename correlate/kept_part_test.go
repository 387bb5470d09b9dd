package correlate_test

import (
	"slices"
	"testing"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// In these journals the kept part begins at 100, and every thread's records are there from 90 on.
const dropped, contextTime = 100, 10

func TestTheKeptPart(t *testing.T) {
	checkAfterDropping(t, dropped, contextTime, []testCase{
		{"a region does not hang under a range that is left out", hostPlugin + `
			91 thread=1 range begin id=0x4000000001 step=push "step"
			92 thread=1 range step=enter within=0x4000000001
			93 thread=1 task id=0x4000000000000005 flags=8
			94 thread=1 range end id=0x4000000001 step=push
			105 thread=2 target begin id=7 kind=1 site=2 task=0x4000000000000005
			106 thread=2 target end id=7 kind=1
			> 3 target 5-6 line=2 nowait`},
		{"nor does a range that outlasts its parent", `
			91 thread=1 range begin id=0x4000000001 step=push "step"
			92 thread=1 range begin id=0x4000000002 step=start within=0x4000000001 "request"
			93 thread=1 range end id=0x4000000001 step=push
			104 thread=1 range end id=0x4000000002 step=start
			> 2 range 0-4 device=-1 range=step/request empty`},
		{"the rest of a region whose begin is gone is left out, and is no fault", hostPlugin + `
			101 thread=1 data_op end id=2 optype=2
			102 thread=1 submit begin id=3 region=1
			103 thread=1 submit end id=3
			104 thread=1 data_op beginend id=4 optype=3 region=1 bytes=8 dest_device=1
			105 thread=1 target end id=1 kind=1
			106 thread=1 target begin id=5 kind=1 site=2
			107 thread=1 target end id=5 kind=1
			108 thread=1 target end id=6 kind=1
			> 4 target 6-7 line=2
			> unmatched=1`},
		{"a kernel that outlasts the context period is cut, with its region", hostPlugin + `
			5 thread=1 target begin id=1 kind=1 site=2
			6 thread=1 data_op beginend id=2 optype=2 region=1 bytes=8 src_device=1
			7 thread=1 submit begin id=3 region=1
			150 thread=1 submit end id=3
			151 thread=1 target end id=1 kind=1
			> 4 kernel 0-50 in=2 line=2
			> 2 target 0-51 line=2`},
		{"the late free of a region that is gone is left out", gpu + `
			101 thread=3 data_op beginend id=3 optype=4 src=0xa dest_device=-1 task=0x4000000000000005`},
		{"a quiet thread's started range may have been ended by a busy thread", `
			1 thread=1 range begin id=0x4000000001 step=start "ended unseen"
			2 thread=2 range begin id=0x4000000002 step=start "open"
			3 thread=3 range begin id=0x4000000003 step=push "pushed"
			4 thread=1 range step=enter within=0x4000000001
			5 thread=1 target beginend id=1 kind=1
			95 thread=2 range begin id=0x4000000002 step=start again=1 "open"
			109 thread=2 join
			> 3 range 0-9 device=-1 range=pushed unfinished empty
			> 2 range 0-9 device=-1 range=open unfinished empty`},
		{"a device's record of dropped work is no fault", gpu + `
			0 tracing begin device=0
			91 thread=9 clock device=0 device_time=1091 time=91
			101 thread=9 device_op id=2 start=1050 end=1060 device=0
			102 thread=9 device_op id=3 start=1101 end=1102 device=0
			> unjoined=1`},
	})
}

// Thread 2 enqueued a kernel long ago. Busier threads recorded its times and its task's completion, and have dropped both.
func TestOldWorkOfAQuietThreadIsNotAwaited(t *testing.T) {
	j := pipelinetest.Open(t, "0 register event=6 answer=5\n"+gpu+`
		0 tracing begin device=0
		1 thread=1 task id=0x4000000000000005 flags=8
		2 thread=2 target begin id=1 kind=1 task=0x4000000000000005
		3 thread=2 submit beginend id=2 region=1
		4 thread=2 target end id=1 kind=1
		101 thread=3 target beginend id=3 kind=1
		108 thread=3 target beginend id=4 kind=1
		9000000 thread=3 join`)
	j.File.Dropped, j.File.ContextTime = dropped, contextTime
	var last model.Span
	ticks := 0 // one comes before a span that was held back
	result, err := j.Read(t.Context(), func(s *model.Span) {
		last = *s
		if s.Kind == model.Tick {
			ticks++
		}
	})
	if err != nil || result.Unfinished != 0 || last.Gap.Time != 7 || ticks != 0 {
		t.Errorf("%d in flight; the last region follows a gap of %d, after %d ticks; %v", result.Unfinished, last.Gap.Time, ticks, err)
	}
}

func TestCopyToMemoryFromTheDroppedPartIsMarked(t *testing.T) {
	j := pipelinetest.Open(t, hostPlugin+`
		101 data_op beginend id=1 optype=1 bytes=8 dest=0xa0 src_device=1
		102 data_op beginend id=2 optype=2 bytes=8 dest=0xa0 src_device=1
		103 data_op beginend id=3 optype=2 bytes=8 dest=0xb0 src_device=1`)
	j.File.Dropped, j.File.ContextTime = dropped, contextTime
	var unseen []bool
	_, err := j.Read(t.Context(), func(s *model.Span) { unseen = append(unseen, s.Has(model.UnseenBlock)) })
	if err != nil || !slices.Equal(unseen, []bool{false, false, true}) {
		t.Error(unseen, err)
	}
}
