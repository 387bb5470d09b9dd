//go:build runtimes

package runtimes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

var (
	amdRuntimes = []string{"amd-22", "amd-19"}
	asAnAPU     = []string{"HSA_XNACK=1", "OMPX_APU_MAPS=1"}
)

// amdProgram is a program for LLVM's AMDGPU plugin.
type amdProgram struct{ runtime, path string }

func buildForAMD(t *testing.T, runtime, source string) amdProgram {
	t.Helper()
	path := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c"))
	h.Must(t, h.Path("."), h.Path("scripts/runtime"), runtime, "cc", "-g", "-O2", source, "-lstdc++", "-o", path)
	return amdProgram{runtime, path}
}

// trace runs the program over the mock runtime, and returns the folder of its trace.
func (p amdProgram) trace(t *testing.T, variables ...string) string {
	t.Helper()
	trace := t.TempDir()
	quick := []string{"MOCK_KERNEL_US=200", "MOCK_MB_PER_S=20000"}
	run := []string{h.Path("scripts/runtime"), p.runtime, "run", "omptel", "run", "-q", "-o", trace, "--", p.path}
	h.Must(t, "", slices.Concat(quick, variables, run)...)
	return trace
}

func traceOnHostPlugin(t *testing.T, source string) string {
	t.Helper()
	trace := t.TempDir()
	h.Must(t, "", h.Omptel, "run", "-q", "-o", trace, "--", h.Build(t, source, "-lstdc++"))
	return trace
}

func saveBaseline(t *testing.T, trace string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "offload.json")
	h.Must(t, "", h.Omptel, "baseline", trace, "-o", file)
	return file
}

// A baseline holds between the host plugin, an AMD GPU and an AMD APU, in every direction.
func TestBaselinesHoldOnAMD(t *testing.T) {
	t.Parallel()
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
			traces := map[string]string{"host": traceOnHostPlugin(t, source)}
			for _, runtime := range amdRuntimes {
				program := buildForAMD(t, runtime, source)
				traces[runtime] = program.trace(t)
				traces[runtime+" as an APU"] = program.trace(t, asAnAPU...)
			}
			for madeOn, base := range traces {
				baseline := saveBaseline(t, base)
				for judgedOn, trace := range traces {
					r := h.Run(t, "", h.Omptel, "diff", "--format", "json", baseline, trace)
					verdict := h.Decode[struct {
						Improvements, Moved []any
						Update              string `json:"update_command"`
						WithoutMappings     bool   `json:"without_mappings"`
					}](t, r.Stdout)
					// memory.c has no map clause.
					oneIsAPU := strings.HasSuffix(madeOn, "APU") != strings.HasSuffix(judgedOn, "APU") && name != "memory"
					changed := len(verdict.Improvements)+len(verdict.Moved) > 0 || verdict.Update != ""
					if r.Status != 0 || changed || verdict.WithoutMappings != oneIsAPU {
						t.Errorf("a baseline of %s against a run on %s:\n%s", madeOn, judgedOn, r.Stdout)
					}
				}
			}
		})
	}
}

// An APU still shows kernels and memory routines, so those are gated, and its run is not offered as a baseline.
func TestAnAPUFailsTheGateForWhatItShows(t *testing.T) {
	t.Parallel()
	const program = `#include <omp.h>
int main(void) {
  static double a[100];
  void *there = omp_target_alloc(sizeof a, 0);
  for (int i = 0; i < %d; i++) {
    omp_target_memcpy(there, a, sizeof a, 0, 0, 0, omp_get_initial_device());
#pragma omp target map(tofrom: a)
    a[0]++;
  }
}
`
	source := filepath.Join(t.TempDir(), "steps.c")
	h.Write(t, source, fmt.Sprintf(program, 2))
	baseline := saveBaseline(t, traceOnHostPlugin(t, source))
	h.Write(t, source, fmt.Sprintf(program, 3))
	trace := buildForAMD(t, "amd-22", source).trace(t, asAnAPU...)
	r := h.Run(t, "", h.Omptel, "diff", baseline, trace, "--budget", "d2h_bytes=1")
	h.Contains(t, r.Stdout, "2 regressions", "steps.c:6 (copy)", "steps.c:7 (target)", "used the host's memory in place",
		"The d2h_bytes budget does not cover map clauses")
	if r.Status != 1 || strings.Contains(r.Stdout, "Improvements") || strings.Contains(r.Stdout, " -o ") {
		t.Errorf("status %d:\n%s", r.Status, r.Stdout)
	}
}

// Kernels of 30 ms overlap the regions that come 5 ms later, and those of 0.1 ms do not.
func TestSharedMappingsDependOnTheScheduleOnAMD(t *testing.T) {
	t.Parallel()
	for _, runtime := range amdRuntimes {
		program := buildForAMD(t, runtime, "test/cuda/programs/shared.c")
		traces := []string{program.trace(t, "MOCK_KERNEL_US=30000"), program.trace(t, "MOCK_KERNEL_US=100")}
		for i, trace := range traces {
			baseline := saveBaseline(t, trace)
			h.Contains(t, h.Read(t, baseline), `"depends_on_schedule": true`)
			h.Must(t, "", h.Omptel, "diff", baseline, traces[1-i])
		}
	}
}
