package timeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

const header = `
	source 2 a.c:10 f
	source 4 a.c:20 g
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "sm_90"
`

func build(t *testing.T, journal string, filter model.Filter, share int) *Timeline {
	spans, result := pipelinetest.Spans(t, header+journal)
	timeline := New(result.Process, filter, share)
	for _, s := range spans {
		timeline.Add(s)
	}
	timeline.Finish("heat", 0)
	return timeline
}

func TestTracks(t *testing.T) {
	const region = `
		20 submit begin id=2 region=1
		50 submit end id=2
		60 target end id=1 kind=1`
	for name, test := range map[string]struct {
		journal string
		filter  model.Filter
		want    []string
	}{
		"ranges, by depth": {`
			1 range begin id=0x4000000001 step=push "solve"
			2 range begin id=0x4000000002 step=push within=0x4000000001 "step"
			3 target beginend id=1 kind=1 site=2
			4 range end id=0x4000000002 step=push
			5 range end id=0x4000000001 step=push`, model.Filter{}, []string{
			"thread 1000 ranges: 1+4 solve",
			"thread 1000 ranges: 2+2 step",
			"thread 1000 regions: 3+0 target f a.c:10",
		}},
		"a range is cut to the selected time": {`
			1 range begin id=0x4000000001 step=push "solve"
			90 range end id=0x4000000001 step=push`, model.Filter{From: 20, To: 50}, []string{"thread 1000 ranges: 20+30 solve"}},
		"a kernel": {"10 target begin id=1 kind=1 site=2" + region, model.Filter{}, []string{
			"thread 1000 regions: 10+50 target f a.c:10",
			"thread 1000 operations: 20+30 kernel f in a.c:10",
			"device 0 kernels: 20+30 kernel f in a.c:10",
		}},
		"nowait regions that overlap have a row each": {`
		1 task id=0x4000000000000001 flags=8
		1 task id=0x4000000000000002 flags=8
		1000 target begin id=1 kind=1 site=2 device=1 task=0x4000000000000001
		2000 target end id=1 kind=1
		3000 target begin id=2 kind=1 site=2 device=1 task=0x4000000000000002
		4000 target end id=2 kind=1
		8000 switch prior=0x4000000000000001 status=1
		9000 switch prior=0x4000000000000002 status=1`, model.Filter{}, []string{
			"device 1 nowait regions: 1000+7000 target f a.c:10",
			"device 1 nowait regions: 3000+6000 target f a.c:10",
		}},
		"a launch is not on the device": {"10 target begin id=1 kind=1 site=2 device=1" + region, model.Filter{}, []string{
			"thread 1000 regions: 10+50 target f a.c:10",
			"thread 1000 operations: 20+30 launch of kernel f in a.c:10",
		}},
		"the device's own times": {`
			1 tracing begin device=1
			1 clock device=1 device_time=1001 time=1
			10 target begin id=1 kind=1 site=2 device=1` + region + `
			70 device_op id=2 start=1052 end=1058 device=1`, model.Filter{}, []string{
			"thread 1000 regions: 10+50 target f a.c:10",
			"thread 1000 operations: 20+30 launch of kernel f in a.c:10",
			"device 1 kernels: 52+6 kernel f in a.c:10",
		}},
		"memory includes what the filter leaves out": {`
			10 data_op begin id=1 optype=1 site=2 bytes=100 src_device=-1
			15 data_op end id=1 optype=1 dest=0xa000
			20 data_op begin id=2 optype=1 site=4 bytes=30 src_device=-1
			25 data_op end id=2 optype=1 dest=0xb000`, model.Filter{Sites: []string{"g"}}, []string{
			"thread 1000 operations: 20+5 alloc g a.c:20",
			"device 0 memory: 25+0 130 bytes",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			timeline := build(t, test.journal, test.filter, 1)
			var got []string
			for _, track := range timeline.Tracks {
				for _, box := range track.Boxes {
					what := timeline.Labels[box[label]].Name
					if track.Memory {
						what = fmt.Sprint(box[bytes], " bytes")
					}
					got = append(got, fmt.Sprintf("%s: %d+%d %s", track.Name, box[start], box[length], what))
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestWorkThatOverlapsGetsALaneEach(t *testing.T) {
	var got []string
	for _, track := range build(t, `
		10 thread=1 data_op begin id=1 optype=2 bytes=8 src_device=-1
		20 thread=2 data_op begin id=2 optype=2 bytes=8 src_device=-1
		30 thread=1 data_op end id=1 optype=2
		40 thread=2 data_op end id=2 optype=2
		50 thread=2 data_op begin id=3 optype=2 bytes=8 src_device=-1
		60 thread=2 data_op end id=3 optype=2`, model.Filter{}, 1).Tracks[2:] {
		got = append(got, fmt.Sprintf("%s: %d from %d", track.Name, len(track.Boxes), track.Boxes[0][start]))
	}
	if diff := cmp.Diff([]string{"device 0 copies: 2 from 10", "device 0 copies: 1 from 20"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMergingKeepsSumsAndLongSpans(t *testing.T) {
	const room, copies = 100, 1000
	var journal strings.Builder
	for i := range copies {
		fmt.Fprintf(&journal, "%d data_op begin id=1 optype=2 bytes=8 src_device=-1\n%d data_op end id=1 optype=2\n", 100*i, 100*i+30)
	}
	journal.WriteString("100000 data_op begin id=1 optype=2 bytes=5 src_device=-1\n900000 data_op end id=1 optype=2")
	tracks := build(t, journal.String(), model.Filter{}, maxBoxes/room).Tracks
	if len(tracks) != 2 || len(tracks[0].Boxes)+len(tracks[1].Boxes) > room {
		t.Fatalf("want a thread's track and a device's, with at most %d boxes in all", room)
	}
	for _, track := range tracks {
		var spans, time, size int64
		for _, box := range track.Boxes {
			spans, time, size = spans+box[count], time+box[busy], size+box[bytes]
		}
		if spans != copies+1 || time != copies*30+800000 || size != copies*8+5 {
			t.Errorf("%s has %d spans, %d ns and %d bytes", track.Name, spans, time, size)
		}
		if last := track.Boxes[len(track.Boxes)-1]; !slices.Equal(last[:label], []int64{100000, 800000, 800000, 1}) {
			t.Errorf("%s has the long copy as %v", track.Name, last)
		}
	}
}

func TestFurtherThreadsShareATrack(t *testing.T) {
	var journal strings.Builder
	for i := 1; i <= maxThreads+3; i++ {
		fmt.Fprintf(&journal, "%d thread=%[1]d target beginend id=%[1]d kind=1\n", i)
	}
	tracks := build(t, journal.String(), model.Filter{}, 1).Tracks
	if last := tracks[len(tracks)-1]; len(tracks) != maxThreads+1 || last.Name != "other threads' regions" || len(last.Boxes) != 3 {
		t.Errorf("the last of %d tracks is %+v", len(tracks), last)
	}
}
