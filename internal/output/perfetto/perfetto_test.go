package perfetto

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

const header = `
	fact "executable=/bin/heat"
	fact "pid=7"
	source 2 a.c:10 f
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "sm_90"
`

// convert describes each event that has a time, in microseconds, except the devices' initializations.
func convert(t *testing.T, journals ...string) (lines []string) {
	var out bytes.Buffer
	w := New(&out, time.Unix(0, 5000), 0)
	for _, journal := range journals {
		j := pipelinetest.Open(t, header+journal+"\n"+`fact "start=5000"`)
		if _, err := j.Read(t.Context(), w.Process(j.Process)); err != nil {
			t.Fatal(err)
		}
	}
	var file struct{ TraceEvents []event }
	if err := errors.Join(w.Close(), json.Unmarshal(out.Bytes(), &file)); err != nil {
		t.Fatal(err)
	}
	tracks, uses := map[[2]int64]string{}, map[string]int{}
	for _, e := range file.TraceEvents {
		track := [2]int64{int64(e.PID), e.TID}
		switch {
		case e.Name == "thread_name":
			name := fmt.Sprintf("%d/%s", e.PID, e.Args["name"])
			uses[name]++
			if uses[name] > 1 {
				name += fmt.Sprint(", lane ", uses[name])
			}
			tracks[track] = name
		case e.Phase == "X" && e.Category != "device":
			lines = append(lines, fmt.Sprintf("%s: %g+%g %s", tracks[track], e.Time, e.Duration, e.Name))
		case e.Phase == "C":
			lines = append(lines, fmt.Sprintf("%s: %g at %g", e.Name, e.Args["bytes"], e.Time))
		case e.Phase == "s", e.Phase == "f":
			lines = append(lines, fmt.Sprintf("%s: flow %d %s at %g", tracks[track], e.ID, e.Phase, e.Time))
		}
	}
	return lines
}

func TestEvents(t *testing.T) {
	const instant = "1000 target beginend id=1 kind=1 site=2\n"
	for name, test := range map[string]struct{ journals, want []string }{
		"a launch is not on the device": {[]string{`
			1000 target begin id=1 kind=1 site=2 device=1
			2000 submit begin id=2 region=1
			2500 submit end id=2
			9000 target end id=1 kind=1`}, []string{
			"1/thread 1000: 2+0.5 launch of kernel f",
			"1/thread 1000: 1+8 target f a.c:10",
		}},
		"overlapping copies get a lane each": {[]string{`
			1000 thread=1 data_op begin id=1 optype=2 site=2 src_device=-1
			3000 thread=1 data_op end id=1 optype=2
			2000 thread=2 data_op begin id=2 optype=2 site=2 src_device=-1
			4000 thread=2 data_op end id=2 optype=2
			3000 thread=1 data_op begin id=3 optype=2 site=2 src_device=-1
			5000 thread=1 data_op end id=3 optype=2`}, []string{
			"1/device 0 copies: 1+2 copy to device f a.c:10", "1/thread 1001: 1+2 copy to device f a.c:10",
			"1/device 0 copies, lane 2: 2+2 copy to device f a.c:10", "1/thread 1002: 2+2 copy to device f a.c:10",
			"1/device 0 copies: 3+2 copy to device f a.c:10", "1/thread 1001: 3+2 copy to device f a.c:10",
		}},
		"memory is a counter": {[]string{`
			1000 data_op begin id=1 optype=1 site=2 bytes=100 src_device=-1
			2000 data_op end id=1 optype=1 dest=0xd000
			3000 data_op begin id=2 optype=4 site=2 src=0xd000
			4000 data_op end id=2 optype=4`}, []string{
			"1/thread 1000: 1+1 alloc f a.c:10", "device 0 memory: 100 at 2",
			"1/thread 1000: 3+1 free f a.c:10", "device 0 memory: 0 at 4",
		}},
		"a dependence is a flow": {[]string{`
			1 task id=8 parent=1 flags=8
			1 depend task=8 address=0xa000 type=2
			2 task id=9 parent=1 flags=8
			2 depend task=9 address=0xa000 type=1
			1000 thread=1 target beginend id=1 kind=1 site=2 task=8
			2000 thread=2 target beginend id=2 kind=1 site=2 task=9`}, []string{
			"1/thread 1001: 1+0.001 target f a.c:10", "1/thread 1002: 2+0.001 target f a.c:10",
			"1/thread 1001: flow 1 s at 1", "1/thread 1002: flow 1 f at 2",
		}},
		"processes with one pid are apart, on one clock": {[]string{instant + `fact "start=5000"`, instant + `fact "start=8000"`}, []string{
			"1/thread 1000: 1+0.001 target f a.c:10", "2/thread 1000: 4+0.001 target f a.c:10",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, convert(t, test.journals...)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	if err := New(writer, time.Now(), 0).Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestNowaitRegionsThatOverlapHaveLanes(t *testing.T) {
	got := convert(t, `
		1 task id=0x4000000000000001 flags=8
		1 task id=0x4000000000000002 flags=8
		1000 target begin id=1 kind=1 site=2 device=1 task=0x4000000000000001
		2000 target end id=1 kind=1
		3000 target begin id=2 kind=1 site=2 device=1 task=0x4000000000000002
		4000 target end id=2 kind=1
		8000 switch prior=0x4000000000000001 status=1
		9000 switch prior=0x4000000000000002 status=1`)
	want := []string{"1/device 1 nowait regions: 1+7 target f a.c:10", "1/device 1 nowait regions, lane 2: 3+6 target f a.c:10"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRangesNestOnATrackUnlessTheyOverlap(t *testing.T) {
	got := convert(t, `
		1000 range begin id=0x4000000001 step=start "io"
		2000 range begin id=0x4000000002 step=push "solve"
		3000 range end id=0x4000000001 step=start
		4000 range begin id=0x4000000003 step=push within=0x4000000002 "step"
		5000 range end id=0x4000000003 step=push
		6000 range end id=0x4000000002 step=push`)
	want := []string{"1/overlapping ranges: 1+2 io", "1/thread 1000 ranges: 4+1 step", "1/thread 1000 ranges: 2+4 solve"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALimitKeepsTheRegionsAndTheirRanges(t *testing.T) {
	journal := `1 range begin id=0x4000000001 step=push "solve"` + "\n1 range step=enter within=0x4000000001\n"
	for i := 2; i < 12; i++ {
		journal += fmt.Sprintf("%d range begin id=%#x step=push \"empty\"\n%[1]d range end id=%#[2]x step=push\n", i, 1<<38+i)
	}
	for i := 20; i < 25; i++ {
		journal += fmt.Sprintf("%d target beginend id=%[1]d kind=1\n", i)
	}
	var out bytes.Buffer
	w, j := New(&out, time.Unix(0, 0), 4), pipelinetest.Open(t, journal)
	if _, err := j.Read(t.Context(), w.Process(j.Process)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{`"cat":"target"`: 4, `"name":"solve"`: 1, `"name":"empty"`: 1} {
		if got := bytes.Count(out.Bytes(), []byte(text)); got != want || w.Omitted != 10 {
			t.Errorf("%s: %d, not %d; %d left out", text, got, want, w.Omitted)
		}
	}
}

func TestACrashLeavesSlicesWithoutAnEnd(t *testing.T) {
	var out bytes.Buffer
	w, j := New(&out, time.Unix(0, 0), 0), pipelinetest.Open(t, header+"1000 target begin id=1 kind=1 site=2\n2000 submit begin id=2 region=1")
	j.Process.Observed.Signal = syscall.SIGSEGV
	result, err := j.Read(t.Context(), w.Process(j.Process))
	if err != nil {
		t.Fatal(err)
	}
	w.End(result, &model.Scope{Sites: []string{"a.c:10"}})
	var file struct{ TraceEvents []event }
	if err := errors.Join(w.Close(), json.Unmarshal(out.Bytes(), &file)); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range file.TraceEvents {
		if e.Name == "process_labels" {
			got = append(got, fmt.Sprint(e.Args["labels"]))
		} else if e.Phase != "M" && e.Category != "device" {
			got = append(got, fmt.Sprintf("%s at %g: %s", e.Phase, e.Time, e.Name))
		}
	}
	const crash = "ended by SIGSEGV in the kernel at a.c:10"
	want := []string{"filtered by --site a.c:10", crash, "i at 2: " + crash, "B at 1: target f a.c:10 (unfinished)", "B at 2: kernel f (unfinished)"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestACategoryHasEachKernelOnce(t *testing.T) {
	var out bytes.Buffer
	w := New(&out, time.Time{}, 0)
	j := pipelinetest.Open(t, header+`
		1000 target begin id=1 kind=1 site=2 device=0
		2000 submit begin id=2 region=1
		5000 submit end id=2
		6000 target end id=1 kind=1
		7000 target begin id=3 kind=1 site=2 device=1
		7500 submit begin id=4 region=3
		8500 submit end id=4
		9000 target end id=3 kind=1`)
	_, err := j.Read(t.Context(), w.Process(j.Process))
	var file struct{ TraceEvents []event }
	if err := errors.Join(err, w.Close(), json.Unmarshal(out.Bytes(), &file)); err != nil {
		t.Fatal(err)
	}
	sums := map[string]float64{}
	for _, e := range file.TraceEvents {
		sums[e.Category] += e.Duration
	}
	if sums["kernel"] != 3 || sums["launch"] != 4 {
		t.Errorf("microseconds by category: %v", sums)
	}
}
