package e2e

import (
	"testing"

	h "omptel/test/harness"
)

func checkAllKernelsTimed(t *testing.T, dir string, want int) {
	t.Helper()
	totals := h.Decode[struct {
		Totals struct {
			Kernels    int
			LaunchOnly int `json:"kernels_launch_only"`
		}
	}](t, h.Must(t, dir, h.Omptel, "report", "--format", "json", "omptel-traces").Stdout).Totals
	if totals.Kernels != want || totals.LaunchOnly != 0 {
		t.Errorf("%+v, want %d kernels with device times", totals, want)
	}
}

// In the scenario, two threads leave their records in part-filled buffers while a third makes 140,000 regions.
func TestLiveExportWaitsForPartFilledBuffers(t *testing.T) {
	t.Parallel()
	dir, inputs := t.TempDir(), h.Path("test/lit/Inputs")
	h.Must(t, dir, "clang-22", "-O1", "-pthread", "-I"+inputs, inputs+"/scripted.c", inputs+"/gpu.c", h.Path("test/lit/scripted/device.c"), "-o", "gpu")
	var live collector
	result := h.Must(t, dir, h.Traced(endpointIs+live.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=2m", "OMPTEL_MAX_SPANS=100", "./gpu", "idle")...)
	h.Contains(t, result.Stderr, "trace written and exported")
	checkSameAsLater(t, dir, &live)
	checkAllKernelsTimed(t, dir, 140002)
}

func TestLiveExportHasCUPTIsTimesWhileTheProgramRuns(t *testing.T) {
	t.Parallel()
	program := h.BuildGPU(t, h.LLVMs[0], "test/e2e/testdata/paced.c")
	var live collector
	dir := t.TempDir()
	p := startPaced(t, dir, endpointIs+live.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=2m", "MOCK_KERNEL_US=10",
		"LD_LIBRARY_PATH="+h.MockCUDA, "OMPTEL_CUPTI="+h.MockCUDA+"/cupti/libcupti.so.12", program)
	p.offload(1)
	h.Eventually(t, "spans while the program is idle", func() bool { return live.count() >= 4*6 })
	h.Contains(t, p.end(), "trace written and exported")
	checkSameAsLater(t, dir, &live)
	checkAllKernelsTimed(t, dir, 4)
}
