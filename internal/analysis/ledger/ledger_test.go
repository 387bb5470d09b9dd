package ledger

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// Devices 0 and 1 are synchronous. Device 2 gives only the times of launches.
const header = `
	source 2 a.c:1 f
	source 4 a.c:2 g
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "generic-64bit"
	0 device begin device=2 "sm_90"
`

func alloc(fields, address string) string {
	return "1 data_op begin id=1 optype=1 src_device=-1 " + fields + "\n1 data_op end id=1 optype=1 dest=" + address + "\n"
}

func free(address string) string { return "1 data_op beginend optype=4 src=" + address + "\n" }

func TestMemory(t *testing.T) {
	f100, g30 := alloc("site=2 bytes=100", "0xa"), alloc("site=4 bytes=30", "0xb")
	for name, test := range map[string]struct{ journal, want string }{
		"still rising at the end": {f100 + g30, "device 0: 130 in use, peak 130 f=100 g=30;"},
		"all freed":               {f100 + g30 + free("0xa") + free("0xb"), "device 0: 0 in use, peak 130 f=100 g=30;"},
		"a later, higher peak":    {g30 + free("0xb") + f100, "device 0: 100 in use, peak 100 f=100;"},
		"the first of equal peaks": {
			f100 + free("0xa") + alloc("site=4 bytes=100", "0xa"), "device 0: 100 in use, peak 100 f=100;"},
		"a site's blocks add up":    {f100 + alloc("site=2 bytes=5", "0xc"), "device 0: 105 in use, peak 105 f=105;"},
		"a free of unknown memory":  {f100 + free("0xb"), "device 0: 100 in use, peak 100 f=100;"},
		"an allocation that failed": {alloc("site=2 bytes=100", "0"), ""},
		"one address on two devices": {
			alloc("site=4 bytes=30 dest_device=1", "0xa") + f100 + free("0xa"),
			"device 0: 0 in use, peak 100 f=100;device 1: 30 in use, peak 30 g=30;"},
	} {
		t.Run(name, func(t *testing.T) {
			var memory Memory
			pipelinetest.Read(t, header+test.journal, func(s *model.Span) { memory.Add(s) })
			var got strings.Builder
			for _, d := range memory.Devices() {
				fmt.Fprintf(&got, "device %d: %d in use, peak %d", d.Device, d.InUse, d.Peak)
				for _, h := range d.AtPeak {
					fmt.Fprintf(&got, " %s=%d", h.Site.Function, h.Bytes)
				}
				got.WriteString(";")
			}
			if got.String() != test.want {
				t.Errorf("got  %s\nwant %s", &got, test.want)
			}
		})
	}
}

// Each kernel and copy has a thread of its own, numbered by its start, so that they can overlap.

func kernel(device, start, end int) string {
	return fmt.Sprintf(`
		%[2]d thread=%[2]d target begin id=%[2]d kind=1 device=%[1]d
		%[2]d thread=%[2]d submit begin id=1 region=%[2]d
		%[3]d thread=%[2]d submit end id=1
		%[3]d thread=%[2]d target end id=%[2]d kind=1`, device, start, end)
}

func copyIn(start, end int) string {
	return fmt.Sprintf(`
		%[1]d thread=%[1]d data_op begin id=1 optype=2 src_device=-1
		%[2]d thread=%[1]d data_op end id=1 optype=2`, start, end)
}

func TestActivity(t *testing.T) {
	type usages = map[int32]Usage
	for name, test := range map[string]struct {
		journal string
		want    usages
	}{
		"gaps lie only between work": {
			kernel(0, 10, 20) + copyIn(50, 55) + kernel(0, 60, 70), usages{0: {Busy: 25, Idle: 35, Gaps: 2, LongestGap: 30}}},
		"back to back":             {copyIn(10, 20) + kernel(0, 20, 30), usages{0: {Busy: 20}}},
		"a copy into a kernel":     {copyIn(10, 30) + kernel(0, 25, 60), usages{0: {Busy: 50, Overlap: 5}}},
		"copies inside a kernel":   {kernel(0, 10, 100) + copyIn(20, 40) + copyIn(30, 50) + copyIn(70, 80), usages{0: {Busy: 90, Overlap: 40}}},
		"kernels are no overlap":   {kernel(0, 10, 40) + kernel(0, 20, 50), usages{0: {Busy: 40}}},
		"devices are apart":        {copyIn(10, 20) + kernel(1, 15, 45) + copyIn(50, 60), usages{0: {Busy: 20, Idle: 30, Gaps: 1, LongestGap: 30}, 1: {Busy: 30}}},
		"a launch is no busy time": {kernel(2, 10, 20), usages{}},
	} {
		t.Run(name, func(t *testing.T) {
			var activity Activity
			pipelinetest.Read(t, header+test.journal, activity.Add)
			got := usages{}
			for number, usage := range activity.Devices() {
				got[number] = *usage
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
