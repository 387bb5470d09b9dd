package model

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/source"
)

var step = &source.Site{Frame: source.Frame{File: "src/heat.c", Line: 10, Function: "step"}, Dir: "/home"}

// placed puts a span at a site, as the correlator does.
func placed(s Span, site *source.Site) *Span {
	s.Key = (&Key{Site: site, Kind: s.Kind})
	if s.Detail == nil {
		s.Detail = new(Detail)
	}
	return &s
}

func TestSpanNames(t *testing.T) {
	for want, s := range map[string]Span{
		"enter data step heat.c:10":       {Kind: EnterData},
		"kernel step":                     {Kind: Kernel, Region: &Region{}},
		"copy to device":                  {Kind: Copy, Direction: HostToDevice, Region: &Region{}},
		"copy from device step heat.c:10": {Kind: Copy, Direction: DeviceToHost},
		"taskwait step heat.c:10":         {Kind: Sync, Detail: &Detail{Type: "taskwait"}},
		"device 2 init":                   {Kind: Device, Device: 2},
		"device 2 load":                   {Kind: Load, Device: 2},
	} {
		if got := placed(s, step).Name(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := placed(Span{Kind: Kernel}, &source.Site{Module: "app", Offset: 16}).Name(); got != "kernel app+0x10" {
		t.Errorf("a kernel without a function is %q", got)
	}
}

func TestSpanAttributes(t *testing.T) {
	for _, c := range []struct {
		span       Span
		has, lacks string
	}{
		{Span{Kind: Target, Start: 5, End: 9, TID: 7, Flags: Nowait, Creator: &Creator{Time: 2}, Detail: &Detail{}},
			"omp.kind=target omp.device=0 omp.nowait=true omp.start_delay_ns=3 omp.duration_ns=4 thread.id=7 " +
				"code.file.path=src/heat.c code.line.number=10 code.function.name=step", "omp.bytes omp.unfinished"},
		{Span{Kind: Target, Device: NoDevice, Flags: Unfinished}, "omp.unfinished=true", "omp.device omp.duration_ns"},
		{Span{Kind: Copy, Direction: HostToDevice, SourceDevice: NoDevice, Host: 255, Variable: "u"},
			"omp.bytes=0 omp.copy.direction=h2d omp.address.host=0xff omp.variable=u omp.timing=host", "omp.copy.source_device omp.address.device"},
		{Span{Kind: Alloc, Bytes: 1 << 63}, "omp.bytes=9223372036854775807", "omp.timing"},
		{Span{Kind: Kernel, Flags: Enqueued, Teams: 8}, "omp.timing=host omp.launch_only=true omp.teams.requested=8", "omp.bytes"},
		{Span{Kind: Kernel, Start: 10, End: 30, Flags: DeviceTimed, Detail: &Detail{}, Launch: &Launch{Start: 1, End: 4, GrantedTeams: 6}},
			"omp.timing=device omp.enqueue_ns=3 omp.queue_delay_ns=6 omp.teams.granted=6 omp.duration_ns=20", "omp.launch_only"},
		{Span{Kind: ExitData, End: 50, Detail: &Detail{DataEntry: &DataEntry{Start: 20}}}, "omp.data_region.duration_ns=30", ""},
		{Span{Kind: Load, Bytes: 99}, "omp.image.bytes=99", "thread.id code.file.path"},
	} {
		got := map[string]string{}
		for _, a := range placed(c.span, step).AppendAttributes(nil) {
			got[a.Key] = fmt.Sprint(a.Value())
		}
		for pair := range strings.FieldsSeq(c.has) {
			if key, value, _ := strings.Cut(pair, "="); got[key] != value {
				t.Errorf("%v lacks %s", got, pair)
			}
		}
		for key := range strings.FieldsSeq(c.lacks) {
			if _, has := got[key]; has {
				t.Errorf("%v has %s", got, key)
			}
		}
	}
}
