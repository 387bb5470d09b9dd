package e2e

import (
	"strings"
	"testing"

	h "omptel/test/harness"
)

type saving struct {
	Kind      string
	Saving    int64 `json:"saving_ns"`
	Estimated bool  `json:"saving_estimated"`
}

func firstSaving(t *testing.T, trace string, flags ...string) saving {
	t.Helper()
	stdout := h.Must(t, "", append([]string{h.Omptel, "report", "-f", "json", trace}, flags...)...).Stdout
	return h.Decode[struct{ Findings []saving }](t, stdout).Findings[0]
}

// The mock's copies take 10 µs and a nanosecond a byte. Keeping heat's two arrays on
// the device spares 99 of their 100 mappings, each with a copy of 512 KiB each way.
func TestSavingsOnAGPU(t *testing.T) {
	t.Parallel()
	const spared = 99 * 2 * 2 * (10_000 + 512<<10)
	heat := h.BuildGPU(t, 22, "examples/heat.c")
	estimate := firstSaving(t, onMock(t, heat, "MOCK_KERNEL_US=1"), "--link", "1GB/s,10us")
	if !estimate.Estimated || estimate.Saving < spared || estimate.Saving > spared*105/100 {
		t.Errorf("with launch times: %+v, where the copies take %d ns", estimate, spared)
	}

	trace := t.TempDir()
	h.Must(t, "", "LD_LIBRARY_PATH="+h.MockCUDA+":"+h.MockCUDA+"/cupti", "MOCK_KERNEL_US=1", h.Omptel, "run", "-q", "-o", trace, "--", heat)
	measured := firstSaving(t, trace)
	if measured.Estimated || measured.Saving < spared*99/100 || measured != firstSaving(t, trace, "--link", "1MB/s") {
		t.Errorf("with device times: %+v, where the copies take %d ns", measured, spared)
	}
}

func TestFailOn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	heat := h.Build(t, "examples/heat.c")
	h.Must(t, dir, h.Omptel, "run", "-q", "--", heat, "16", "4")
	for setting, kind := range map[string]string{"OMPTEL_EMI=0": "stale_device_data", "OMPTEL_START_PAUSED=1": "leak"} {
		h.Must(t, dir, setting, h.Omptel, "run", "-q", "--check", "-o", kind, "--", heat, "16", "4")
		if r := h.Run(t, dir, h.Omptel, "report", kind, "--fail-on", kind); r.Status != 2 || !strings.Contains(r.Stderr, kind+" cannot be judged") {
			t.Errorf("%s: %+v", setting, r)
		}
	}
	for kinds, want := range map[string]h.Result{
		"leak":                  {},
		"leak,Repeated-Alloc":   {Status: 1, Stderr: "--fail-on repeated_alloc"},
		"stale_device_data":     {Status: 2, Stderr: "omptel run --check"},
		"round_trip":            {Status: 2, Stderr: "omptel run --hash"},
		"repeated_allocs, leak": {Status: 2, Stderr: "did you mean repeated_alloc?"},
	} {
		r := h.Run(t, dir, h.Omptel, "report", "omptel-traces", "--fail-on", kinds)
		if r.Status != want.Status || !strings.Contains(r.Stderr, want.Stderr) || (r.Stdout == "") != (want.Status == 2) {
			t.Errorf("%s: %+v", kinds, r)
		}
	}
}
