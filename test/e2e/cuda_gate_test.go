package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// onMock runs a program over the mock driver, and returns the folder of its trace.
func onMock(t *testing.T, program string, variables ...string) string {
	t.Helper()
	trace := t.TempDir()
	h.Must(t, "", append(variables, "LD_LIBRARY_PATH="+h.MockCUDA, "OMPTEL_CUPTI=0", h.Omptel, "run", "-q", "-o", trace, "--", program)...)
	return trace
}

// A baseline that was made without a GPU holds on one, and the other way round.
func TestBaselinesHoldAcrossPlugins(t *testing.T) {
	t.Parallel()
	h.NeedCUDA(t)
	sources, _ := filepath.Glob(h.Path("test/cuda/programs/*.c*"))
	examples, _ := filepath.Glob(h.Path("examples/*.c"))
	if len(sources) == 0 || len(examples) == 0 {
		t.Fatal("there are no programs")
	}
	for _, source := range append(sources, examples...) {
		name := strings.TrimSuffix(filepath.Base(source), ".c")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, _ := filepath.Rel(h.Path("."), source)
			traces := map[string]string{"host": onMock(t, h.Build(t, source, "-lstdc++"))}
			for _, llvm := range h.LLVMs {
				traces[fmt.Sprint("gpu", llvm)] = onMock(t, h.BuildGPU(t, llvm, source, "-lstdc++"), "MOCK_KERNEL_US=200", "MOCK_MB_PER_S=20000")
			}
			baselines := map[string]string{}
			if filepath.Ext(source) == ".c" {
				baselines["the release on host"] = h.Path("testdata/v1/plugins/" + name + ".host.json")
				baselines["the release on gpu22"] = h.Path("testdata/v1/plugins/" + name + ".gpu.json")
			}
			for plugin, trace := range traces {
				baselines[plugin] = filepath.Join(t.TempDir(), "offload.json")
				h.Must(t, "", h.Omptel, "baseline", trace, "-o", baselines[plugin])
			}
			for madeOn, baseline := range baselines {
				for plugin, trace := range traces {
					r := h.Run(t, "", h.Omptel, "diff", "--format", "json", baseline, trace)
					verdict := h.Decode[struct{ Improvements, Moved []struct{ Reason string } }](t, r.Stdout)
					// The release counted pinned host memory, and the runtime's own table, in the peak.
					if (name == "pinned" || name == "indirect") && strings.HasPrefix(madeOn, "the release") && len(verdict.Improvements) == 1 && verdict.Improvements[0].Reason == "peak" {
						verdict.Improvements = nil
					}
					if r.Status != 0 || len(verdict.Improvements)+len(verdict.Moved) > 0 {
						t.Errorf("a baseline of %s against a run on %s:\n%s", madeOn, plugin, r.Stdout)
					}
				}
			}
		})
	}
}

func TestATableOfVirtualFunctionsIsNoLeak(t *testing.T) {
	t.Parallel()
	trace := onMock(t, h.BuildGPU(t, 22, "test/cuda/programs/virtual.cpp", "-lstdc++"))
	r := h.Decode[h.Report](t, h.Must(t, "", h.Omptel, "report", "-f", "json", trace).Stdout)
	want := h.Totals{Regions: 1, Kernels: 1, Allocs: 2, Frees: 2, H2D: h.Copies{Count: 1, Bytes: 8}, D2H: h.Copies{Count: 1, Bytes: 4}}
	if r.Totals != want || len(r.Findings) > 0 {
		t.Errorf("%+v", r)
	}
}

// Kernels of 30 ms overlap the regions that come 5 ms later, and those of 0.1 ms do not.
func TestSharedMappingsDependOnTheScheduleOnAGPU(t *testing.T) {
	t.Parallel()
	for _, llvm := range h.LLVMs {
		program := h.BuildGPU(t, llvm, "test/cuda/programs/shared.c")
		traces := []string{onMock(t, program, "MOCK_KERNEL_US=30000"), onMock(t, program, "MOCK_KERNEL_US=100")}
		for i, trace := range traces {
			baseline := filepath.Join(t.TempDir(), "offload.json")
			h.Must(t, "", h.Omptel, "baseline", trace, "-o", baseline)
			h.Contains(t, h.Read(t, baseline), `"depends_on_schedule": true`)
			h.Must(t, "", h.Omptel, "diff", baseline, traces[1-i])
		}
	}
}
