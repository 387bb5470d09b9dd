package profile_test

import (
	"strings"
	"syscall"
	"testing"

	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/profile"
	pt "omptel/internal/profile/profiletest"
)

func TestEndings(t *testing.T) {
	const (
		inKernel = "200 target begin id=4 kind=1 site=4\n210 submit begin id=5 region=4\n"
		another  = "220 thread=1 target begin id=6 kind=2 site=2\n"
	)
	fault := model.ObservedEnd{Signal: syscall.SIGSEGV}
	for _, test := range []struct {
		journal  string
		observed model.ObservedEnd
		want     string
	}{
		{inKernel, fault, "ended by SIGSEGV in the kernel at a.c:20. No events were lost."},
		{another, fault, "ended by SIGSEGV in the enter data region at a.c:10. No events were lost."},
		{inKernel + another, fault, "ended by SIGSEGV while 2 threads were offloading. No events were lost."},
		{pt.Solve(1), fault, "ended by SIGSEGV. No events were lost. Nothing was in flight."},
		{pt.Solve(1) + pt.Exit, fault, "ended by SIGSEGV during its exit. No events were lost. Nothing was in flight."},
		{inKernel, model.ObservedEnd{Exited: true, Status: 3}, "exited with status 3 in the kernel at a.c:20, without its exit handlers. No events were lost."},
		{inKernel, model.ObservedEnd{}, "had no clean exit; how it ended is not known. No events were lost."},
		{inKernel, model.ObservedEnd{Running: true}, "is still running; these are its figures so far."},
	} {
		r, a := profile.New(), analysis.New(model.Filter{})
		result := pipelinetest.Read(t, pt.Header+test.journal, a.Add)
		result.Observed = test.observed
		r.Add(a, result)
		r.Finish()
		lines := r.Status()
		for _, line := range r.Troubles() {
			lines = append(lines, line.String())
		}
		pt.Expect(t, "heat (pid 7) "+test.want, lines[0])
		pt.Expect(t, test.observed.Running, len(r.Troubles()) == 0)
	}
}

func TestOverlappingRegionsCountOnceInTheTitle(t *testing.T) {
	const threads = `
		100 thread=1 target begin id=1 kind=1 site=4
		700 thread=1 target end id=1 kind=1
		200 thread=2 target begin id=2 kind=1 site=2
		800 thread=2 target end id=2 kind=1
	`
	pt.Expect(t, "heat (pid 7): 900 ns, of which 700 ns in target regions (1.2 µs summed, as they overlap)", pt.Build(t, model.Filter{}, threads+pt.Exit).Title())
	pt.Expect(t, "heat (pid 7): 900 ns, of which 600 ns in the selected target regions", pt.Build(t, model.Filter{From: 150}, threads+pt.Exit).Title())
	const killed = "800 target begin id=6 kind=1 site=4\n850 submit begin id=7 region=6"
	pt.Expect(t, "heat (pid 7): 850 ns, of which 100 ns in target regions", pt.Build(t, model.Filter{}, pt.Solve(100)+killed).Title())
}

func TestTitleDoesNotCallAnUnknownTimeZero(t *testing.T) {
	pt.Expect(t, "heat (pid 7): 850 ns, of which an unknown time in target regions",
		pt.Build(t, model.Filter{}, "800 target begin id=6 kind=1 site=4\n850 submit begin id=7 region=6").Title())
	for journal, want := range map[string]string{pt.Exit: "an unknown time", pt.Solve(100) + pt.Exit: "at least 100 ns"} {
		r := pt.Build(t, model.Filter{}, journal)
		r.Processes[0].Damaged = true
		pt.Expect(t, "heat (pid 7): 900 ns, of which "+want+" in target regions", r.Title())
	}
}

func TestTheNoteOnLaunchTimesSaysWhy(t *testing.T) {
	const (
		nvidia = "0 device begin device=0 \"sm_90\"\n"
		amd    = "0 device begin device=0 \"gfx942\"\n"
		traced = "0 tracing begin\n"
	)
	for _, c := range []struct{ name, journal, want string }{
		{"a journal from before CUPTI", nvidia + pt.Solve(9) + pt.Exit, "made without NVIDIA's CUPTI. For true times, record it again"},
		{"none found", nvidia + "0 cupti_attempt outcome=not_found driver=12040\n" + pt.Solve(9) + pt.Exit,
			"CUPTI library was not found. For true times, set OMPTEL_CUPTI to the libcupti.so of a CUDA toolkit, 12.4 or older"},
		{"a forked child", nvidia + "0 cupti_attempt outcome=forked\n" + pt.Solve(9) + pt.Exit, "forked after it had started. For true times, fork before"},
		{"a journal from before HSA", amd + pt.Solve(9) + pt.Exit, "did not ask AMD's HSA runtime. For true times, record it again"},
		{"HSA has another tool", amd + "0 hsa_attempt outcome=taken \"libroctracer64.so\"\n" + pt.Solve(9) + pt.Exit,
			"another tool, libroctracer64.so, was intercepting the HSA runtime. For true times, run without it"},
		{"tracing turned off", "fact \"device_tracing_off_by=OMPTEL_DEVICE_TRACING=0\"\n" + amd + pt.Solve(9) + pt.Exit, "OMPTEL_DEVICE_TRACING=0 kept devices"},
		{"another device", "0 device begin device=0 \"pvc\"\n" + pt.Solve(9) + pt.Exit, "this one did not offer it"},
		{"killed", amd + traced + pt.Solve(9), "when the process exits, or calls omp_control_tool"},
		{"silent", amd + traced + pt.Solve(9) + pt.Exit, "no records came"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// Two ranks with one reason give one sentence.
			notes := pt.Build(t, model.Filter{}, pt.Rank(0)+c.journal, pt.Rank(1)+c.journal).Notes()
			if len(notes) != 2 || !strings.Contains(notes[0], "no times for 2 kernels") || !strings.Contains(notes[1], c.want) {
				t.Errorf("%q", notes)
			}
		})
	}
	if notes := pt.Build(t, model.Filter{}, pt.Solve(9)+pt.Exit).Notes(); notes != nil {
		t.Errorf("the host plugin has the notes %q", notes)
	}
}
