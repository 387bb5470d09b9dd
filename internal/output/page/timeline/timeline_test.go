package timeline

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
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
	return timeline
}

// drawn is a track as the page gets it.
type drawn struct {
	track
	rows []row
}

// unpack reads a packed timeline as timeline_data.js does.
func unpack(t *testing.T, timeline *Timeline) (tracks []drawn, labels []label) {
	data, err := io.ReadAll(flate.NewReader(bytes.NewReader(timeline.Packed)))
	part := func() (p []byte) {
		end := 4 + binary.LittleEndian.Uint32(data)
		p, data = data[4:end], data[end:]
		return p
	}
	var head tables
	if err != nil || json.Unmarshal(part(), &head) != nil {
		t.Fatal("the timeline cannot be unpacked: ", err)
	}
	var c [columnCount]column
	for i := range c {
		c[i] = column{part(), part()}
	}
	for _, track := range head.Tracks {
		tracks = append(tracks, drawn{track: track})
	}
	ends, levels := make([]int64, len(tracks)), make([]int64, len(tracks))
	for len(c[placeColumn].first) > 0 {
		at := head.Places[c[placeColumn].take()]
		r := row{label: int32(c[labelColumn].take()), bytes: c[bytesColumn].take(), count: c[countColumn].take() + 1}
		r.start, r.busy = ends[at.clock()]+c[gapColumn].take(), c[lengthColumn].take()
		r.end = r.start + r.busy
		ends[at.clock()] = r.end
		if r.count > 1 {
			r.busy -= c[idleColumn].take()
		}
		if at.Memory != noTrack {
			levels[at.Memory] += head.Labels[r.label].Sign*r.bytes + c[levelColumn].take()
			r.level = levels[at.Memory]
		}
		for _, number := range []int32{at.Track, at.Twin, at.Memory} {
			if number != noTrack {
				tracks[number].rows = append(tracks[number].rows, r)
			}
		}
	}
	slices.SortFunc(tracks, func(a, b drawn) int { return a.Order - b.Order })
	return tracks, head.Labels
}

func lines(t *testing.T, timeline *Timeline) (all []string) {
	tracks, labels := unpack(t, timeline)
	for _, track := range tracks {
		for _, r := range track.rows {
			l := labels[r.label]
			if track.Memory {
				all = append(all, fmt.Sprintf("%s: %d %d bytes", track.Name, r.end, r.level))
			} else {
				all = append(all, fmt.Sprintf("%s: %d+%d %s%s", track.Name, r.start, r.end-r.start, l.Name, map[bool]string{true: ", unfinished"}[l.Unfinished]))
			}
		}
	}
	return all
}

func TestTracks(t *testing.T) {
	const region = `
		20 submit begin id=2 region=1
		50 submit end id=2
		60 target end id=1 kind=1`
	const allocs = `
		10 data_op begin id=1 optype=1 site=2 bytes=100 src_device=-1
		15 data_op end id=1 optype=1 dest=0xa000
		20 data_op begin id=2 optype=1 site=4 bytes=30 src_device=-1
		25 data_op end id=2 optype=1 dest=0xb000`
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
			"thread 1000 operations: 20+30 kernel f",
			"device 0 kernels: 20+30 kernel f",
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
			"thread 1000 operations: 20+30 launch of kernel f",
		}},
		"the device's own times": {`
			1 tracing begin device=1
			1 clock device=1 device_time=1001 time=1
			10 target begin id=1 kind=1 site=2 device=1` + region + `
			70 device_op id=2 start=1052 end=1058 device=1`, model.Filter{}, []string{
			"thread 1000 regions: 10+50 target f a.c:10",
			"thread 1000 operations: 20+30 launch of kernel f",
			"device 1 kernels: 52+6 kernel f",
		}},
		"memory includes what the filter leaves out": {allocs, model.Filter{Sites: []string{"g"}}, []string{
			"thread 1000 operations: 20+5 alloc g a.c:20",
			"device 0 memory: 15 100 bytes",
			"device 0 memory: 25 130 bytes",
		}},
		"memory begins at its level before the selected time": {allocs, model.Filter{From: 18}, []string{
			"thread 1000 operations: 20+5 alloc g a.c:20",
			"device 0 memory: 18 100 bytes",
			"device 0 memory: 25 130 bytes",
		}},
		"a kernel that never ended": {`
			10 target begin id=1 kind=1 site=2
			20 submit begin id=2 region=1
			50 device begin device=2 "sm_90"`, model.Filter{}, []string{
			"thread 1000 regions: 10+40 target f a.c:10, unfinished",
			"thread 1000 operations: 20+30 kernel f, unfinished",
			"device 0 kernels: 20+30 kernel f, unfinished",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			timeline := build(t, test.journal, test.filter, 1)
			Pack([]*Timeline{timeline})
			if diff := cmp.Diff(test.want, lines(t, timeline)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestWorkThatOverlapsGetsALaneEach(t *testing.T) {
	timeline := build(t, `
		10 thread=1 data_op begin id=1 optype=2 bytes=8 src_device=-1
		20 thread=2 data_op begin id=2 optype=2 bytes=8 src_device=-1
		30 thread=1 data_op end id=1 optype=2
		40 thread=2 data_op end id=2 optype=2
		50 thread=2 data_op begin id=3 optype=2 bytes=8 src_device=-1
		60 thread=2 data_op end id=3 optype=2`, model.Filter{}, 1)
	Pack([]*Timeline{timeline})
	var got []string
	tracks, _ := unpack(t, timeline)
	for _, track := range tracks[2:] {
		got = append(got, fmt.Sprintf("%s: %d from %d", track.Name, len(track.rows), track.rows[0].start))
	}
	if diff := cmp.Diff([]string{"device 0 copies: 2 from 10", "device 0 copies: 1 from 20"}, got); diff != "" {
		t.Error(diff)
	}
}

// copiesAt is a journal with a copy of 8 bytes between each two times.
func copiesAt(times []int64) string {
	var journal strings.Builder
	for pair := range slices.Chunk(times, 2) {
		fmt.Fprintf(&journal, "%d data_op begin id=1 optype=2 bytes=8 src_device=-1\n%d data_op end id=1 optype=2\n", pair[0], pair[1])
	}
	return journal.String()
}

func irregularTimes(n int) []int64 {
	random, times := rand.New(rand.NewPCG(1, 2)), make([]int64, n)
	for i := 1; i < n; i++ {
		times[i] = times[i-1] + random.Int64N(1<<20)
	}
	return times
}

func TestMergingKeepsSumsAndLongSpans(t *testing.T) {
	const room, copies = 100, 1000
	var times []int64
	for i := range int64(copies) {
		times = append(times, 100*i, 100*i+30)
	}
	timeline := build(t, copiesAt(append(times, 100000, 900000)), model.Filter{}, maxBoxes/room)
	pack([]*Timeline{timeline}, copies, maxPacked)
	tracks, _ := unpack(t, timeline)
	if !timeline.Merged || len(tracks) != 2 || len(tracks[0].rows)+len(tracks[1].rows) > room {
		t.Fatalf("want a thread's track and a device's, with at most %d boxes in all", room)
	}
	for _, track := range tracks {
		var spans, time, size int64
		for _, r := range track.rows {
			spans, time, size = spans+r.count, time+r.busy, size+r.bytes
		}
		if spans != copies+1 || time != copies*30+800000 || size != (copies+1)*8 {
			t.Errorf("%s has %d spans, %d ns and %d bytes", track.Name, spans, time, size)
		}
		if last := track.rows[len(track.rows)-1]; last.start != 100000 || last.end != 900000 || last.count != 1 {
			t.Errorf("%s has the long copy as %+v", track.Name, last)
		}
	}
}

func TestMergingKeepsThePeakAndItsTime(t *testing.T) {
	var journal strings.Builder
	for i := range 500 {
		size := map[bool]int{false: 8, true: 4096}[i == 321]
		fmt.Fprintf(&journal, "%d data_op beginend id=1 optype=1 bytes=%d src_device=-1 dest=0xa000\n", 100*i, size)
		fmt.Fprintf(&journal, "%d data_op beginend id=1 optype=4 src=0xa000 src_device=0\n", 100*i+50)
	}
	timeline := build(t, journal.String(), model.Filter{}, maxBoxes/20)
	pack([]*Timeline{timeline}, 0, maxPacked)
	got := lines(t, timeline)
	if !slices.Contains(got, "device 0 memory: 32100 4096 bytes") || got[len(got)-1] != "device 0 memory: 49950 0 bytes" {
		t.Errorf("the timeline is %q", got)
	}
}

func TestTimesAreRoundedBeforeSpansAreMerged(t *testing.T) {
	times := irregularTimes(4000) // 20 bits each, or 10,000 bytes
	for room, tick := range map[int]int64{20000: 1, 7200: 1000} {
		timeline := build(t, copiesAt(times), model.Filter{}, 1)
		pack([]*Timeline{timeline}, maxSpans, room)
		if timeline.Merged || timeline.Tick != tick || len(timeline.Packed) > room {
			t.Fatalf("in %d bytes: %d are used, with a tick of %d", room, len(timeline.Packed), timeline.Tick)
		}
		tracks, _ := unpack(t, timeline)
		for i, time := range times {
			r := tracks[0].rows[i/2]
			if got := [...]int64{r.start, r.end}[i%2]; got != time/tick {
				t.Fatalf("%d ns became %d ticks of %d", time, got, tick)
			}
		}
	}
}

func TestProcessesShareTheRoomByNeed(t *testing.T) {
	var timelines []*Timeline
	for _, spans := range []int{900, 50, 2000, 50} {
		timelines = append(timelines, build(t, copiesAt(irregularTimes(2*spans)), model.Filter{}, maxBoxes/40))
	}
	pack(timelines, 1000, maxPacked)
	for i, timeline := range timelines {
		if timeline.Merged != (i == 2) {
			t.Errorf("of %d spans: merged is %t", timeline.Spans, timeline.Merged)
		}
	}
}

func TestFurtherThreadsShareATrack(t *testing.T) {
	var journal strings.Builder
	for i := 1; i <= maxThreads+3; i++ {
		fmt.Fprintf(&journal, "%d thread=%[1]d target beginend id=%[1]d kind=1\n", i)
	}
	timeline := build(t, journal.String(), model.Filter{}, 1)
	Pack([]*Timeline{timeline})
	tracks, _ := unpack(t, timeline)
	if last := tracks[len(tracks)-1]; len(tracks) != maxThreads+1 || last.Name != "other threads' regions" || len(last.rows) != 3 {
		t.Errorf("the last of %d tracks is %+v", len(tracks), last)
	}
}
