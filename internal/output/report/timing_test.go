package report

import (
	"strings"
	"testing"

	"omptel/internal/model"
)

func TestTheNoteOnLaunchTimesSaysWhy(t *testing.T) {
	const (
		nvidia = "0 device begin device=0 \"sm_90\"\n"
		amd    = "0 device begin device=0 \"gfx942\"\n"
		traced = "0 tracing begin\n"
	)
	for _, c := range []struct{ name, journal, want string }{
		{"a journal from before CUPTI", nvidia + solve(9) + exit, "made without NVIDIA's CUPTI. For true times, record it again"},
		{"none found", nvidia + "0 cupti_attempt outcome=not_found driver=12040\n" + solve(9) + exit,
			"CUPTI library was not found. For true times, set OMPTEL_CUPTI to the libcupti.so of a CUDA toolkit, 12.4 or older"},
		{"a forked child", nvidia + "0 cupti_attempt outcome=forked\n" + solve(9) + exit, "forked after it had started. For true times, fork before"},
		{"AMD without tracing", amd + solve(9) + exit, "build with ROCm's amdclang"},
		{"tracing turned off", "fact \"device_tracing_off_by=OMPTEL_DEVICE_TRACING=0\"\n" + amd + solve(9) + exit, "OMPTEL_DEVICE_TRACING=0 kept devices"},
		{"another device", "0 device begin device=0 \"pvc\"\n" + solve(9) + exit, "this one did not offer it"},
		{"killed", amd + traced + solve(9), "when the process exits, or calls omp_control_tool"},
		{"silent", amd + traced + solve(9) + exit, "no records came"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// Two ranks with one reason give one sentence.
			notes := build(t, model.Filter{}, rank(0)+c.journal, rank(1)+c.journal).Notes()
			if len(notes) != 2 || !strings.Contains(notes[0], "no times for 2 kernels") || !strings.Contains(notes[1], c.want) {
				t.Errorf("%q", notes)
			}
		})
	}
	if notes := build(t, model.Filter{}, solve(9)+exit).Notes(); notes != nil {
		t.Errorf("the host plugin has the notes %q", notes)
	}
}
