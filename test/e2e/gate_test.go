package e2e

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

type change struct {
	File, Reason string
	Line         int
}

type verdict struct {
	Regressions, Improvements, Moved []change
	Notes                            []string
	Update                           string `json:"update_command"`
}

// checkout builds a source text in a folder of its own, and traces it there.
func checkout(t *testing.T, name, source, level string, settings ...string) (dir string) {
	dir = t.TempDir()
	h.Write(t, filepath.Join(dir, ".git", "HEAD"), "")
	h.Write(t, filepath.Join(dir, "src", name), source)
	h.Must(t, dir, h.Path("scripts/offload-cc"), "-g", level, filepath.Join(dir, "src", name), "-o", "heat")
	h.Must(t, dir, append(settings, h.Omptel, "run", "-q", "./heat", "16", "10")...)
	return dir
}

func baselineOf(t *testing.T, dir string, flags ...string) (path string) {
	h.Must(t, dir, append([]string{h.Omptel, "baseline", "omptel-traces", "-o", "offload.json"}, flags...)...)
	return filepath.Join(dir, "offload.json")
}

func diff(t *testing.T, dir, base string, flags ...string) (verdict, int) {
	t.Helper()
	r := h.Run(t, dir, append([]string{h.Omptel, "diff", "--format", "json", base, "omptel-traces"}, flags...)...)
	if r.Status > 1 {
		t.Fatalf("diff ended with %d: %s", r.Status, r.Stderr)
	}
	return h.Decode[verdict](t, r.Stdout), r.Status
}

const (
	kernelPragma = "#pragma omp target teams"
	dataPragma   = "#pragma omp target data"
	firstStep    = "    step(side, u, next);\n"
	update       = "#pragma omp target update from(u[0:n])"
	newKernel    = "#pragma omp target map(alloc: u[0:n])"
)

func TestVerdictsOnEdits(t *testing.T) {
	t.Parallel()
	sources, baselines := map[bool]string{}, map[bool]string{}
	for tuned, name := range map[bool]string{false: "heat.c", true: "heat_tuned.c"} {
		sources[tuned] = h.Read(t, h.Path("examples/"+name))
		baselines[tuned] = baselineOf(t, checkout(t, "heat.c", sources[tuned], "-O2"))
	}
	for _, edit := range []struct {
		name        string
		wasteful    bool     // the edit is of heat.c
		replace     []string // pairs of old and new text
		file, level string
		setting     string
		at          string // the text of the line to blame; "" if the edit is harmless
		improves    bool
		moves       bool
		sameBytes   bool
	}{
		{name: "another checkout", sameBytes: true},
		{name: "no optimisation", level: "-O0", sameBytes: true},
		{name: "lines above", replace: []string{"#include <stdio.h>", strings.Repeat("\n", 9) + "#include <stdio.h>"}},
		{name: "renamed file", file: "plate.c", moves: true},
		{name: "renamed function", replace: []string{"step(", "advance("}, moves: true},
		{name: "all renamed", file: "plate.c", replace: []string{"step(", "advance(", "solve(", "run("}, moves: true},
		{name: "a region that moves nothing", replace: []string{firstStep, firstStep + "#pragma omp target data map(alloc: u[0:n])\n;\n"}},
		{name: "data made unstructured", replace: []string{
			dataPragma + " map(tofrom: u[0:n])", "#pragma omp target enter data map(to: u[0:n])",
			"next, u);\n  }\n", "next, u);\n  }\n#pragma omp target exit data map(from: u[0:n]) map(delete: next[0:n])\n"}},
		{name: "one copy fewer", replace: []string{"map(to: next", "map(alloc: next"}, improves: true},
		{name: "tuning", wasteful: true, replace: []string{sources[false], sources[true]}, improves: true, moves: true},

		{name: "an update in the loop", replace: []string{firstStep, firstStep + update + "\n"}, at: update},
		{name: "always", replace: []string{"map(tofrom: u[0:n], next", "map(always, tofrom: u[0:n], next"}, at: kernelPragma},
		{name: "data region dropped", replace: []string{dataPragma, "//"}, at: kernelPragma},
		{name: "copied back for nothing", replace: []string{"map(to: next", "map(tofrom: next"}, at: dataPragma},
		{name: "a kernel between", replace: []string{firstStep, firstStep + newKernel + "\nu[0] = 0;\n"}, at: newKernel},
		{name: "more launches", replace: []string{firstStep, firstStep + firstStep}, at: kernelPragma},
		{name: "nowait and a wait", wasteful: true, replace: []string{"parallel for map", "parallel for nowait map", "- 4 * u[i]);\n", "- 4 * u[i]);\n#pragma omp taskwait\n"}},
		{name: "falls back", replace: []string{"parallel for map", "parallel for if(target: side < 0) map"}, at: kernelPragma},
		{name: "falls back in part", at: kernelPragma, replace: []string{
			"#pragma omp target teams", "static int calls;\n#pragma omp target teams", "parallel for map", "parallel for if(target: calls++ < 1) map"}},
		{name: "no device", setting: "OMP_TARGET_OFFLOAD=disabled", at: kernelPragma},
		{name: "scratch memory", replace: []string{dataPragma, "double s[99];\n" + dataPragma + " map(alloc: s)"}, at: dataPragma},
		{name: "renamed and worse", file: "plate.c", at: dataPragma, replace: []string{"solve(", "run(", "map(to: next", "map(tofrom: next"}},
		{name: "worse beside better", wasteful: true, at: "#pragma omp target map(from: n)", replace: []string{
			"map(tofrom: u[0:n], next[0:n])", "map(to: u[0:n]) map(tofrom: next[0:n])",
			firstStep, firstStep + "int n;\n#pragma omp target map(from: n)\nn = 0;\n"}, improves: true},
	} {
		t.Run(edit.name, func(t *testing.T) {
			t.Parallel()
			source, base := strings.NewReplacer(edit.replace...).Replace(sources[!edit.wasteful]), baselines[!edit.wasteful]
			if edit.replace != nil && source == sources[!edit.wasteful] {
				t.Fatal("the edit changed nothing")
			}
			name := cmp.Or(edit.file, "heat.c")
			dir := checkout(t, name, source, cmp.Or(edit.level, "-O2"), cmp.Or(edit.setting, "A=b"))
			v, status := diff(t, dir, base)
			if edit.at == "" && status != 0 || (len(v.Improvements) > 0) != edit.improves && edit.at == "" || edit.moves && len(v.Moved) == 0 {
				t.Fatalf("status %d: %+v", status, v)
			}
			if edit.at != "" {
				want := change{File: "src/" + name, Line: h.LineOf(t, source, edit.at)}
				blamed := slices.DeleteFunc(v.Regressions, func(c change) bool { return c.File == "" })
				if status != 1 || len(blamed) == 0 || slices.ContainsFunc(blamed, func(c change) bool { return c.File != want.File || c.Line != want.Line }) {
					t.Fatalf("status %d: want only %+v in %+v", status, want, blamed)
				}
			}
			if edit.improves {
				h.Contains(t, v.Update, "omptel baseline omptel-traces -o ")
			}
			if edit.sameBytes && h.Read(t, baselineOf(t, dir)) != h.Read(t, base) {
				t.Error("the baseline has other bytes")
			}
		})
	}
}

func TestOverlappingRegions(t *testing.T) {
	t.Parallel()
	trace := func(program string) string {
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(program)...)
		return dir
	}
	build := func(flags ...string) string { return h.Build(t, "test/e2e/testdata/overlap.c", flags...) }
	shared := build("-DEXTRA=")
	base := baselineOf(t, trace(shared))
	h.Contains(t, h.Read(t, base), `"depends_on_schedule": true`)
	var dir string
	for range 10 {
		dir = trace(shared)
		if v, status := diff(t, dir, base); status != 0 || len(v.Improvements) > 0 || !strings.Contains(strings.Join(v.Notes, ""), "depend on the schedule") {
			t.Fatalf("a rerun: %+v", v)
		}
		if h.Read(t, baselineOf(t, dir)) != h.Read(t, base) {
			t.Fatal("a rerun's baseline has other bytes")
		}
	}
	// Each region copies its own part back, whatever the schedule.
	for budget, want := range map[string]int{"d2h_copies=32@overlap.c": 0, "d2h_copies=31@overlap.c": 1, "peak_bytes=4KiB": 1} {
		if _, status := diff(t, dir, base, "--budget", budget); status != want {
			t.Errorf("--budget %s gave %d", budget, status)
		}
	}
	if v, status := diff(t, trace(build("-DEXTRA=map(to: other)")), base); status != 1 || v.Regressions[0].Line != 13 {
		t.Errorf("another shared array: %+v", v)
	}
	if v, status := diff(t, dir, baselineOf(t, trace(build("-DPRIVATE", "-DEXTRA=")))); status != 1 {
		t.Errorf("a shared array where there was none: %+v", v)
	}
	private := baselineOf(t, trace(build("-DPRIVATE", "-DEXTRA=")))
	if v, status := diff(t, trace(build("-DPRIVATE", "-DEXTRA=map(always, to: part[0:16])")), private); status != 1 {
		t.Errorf("regions that share nothing are compared in full: %+v", v)
	}
}

func TestGateRefusesWhatIsNotWhole(t *testing.T) {
	t.Parallel()
	heat, base := h.Build(t, "examples/heat.c"), h.Path("examples/ci/offload.json")
	victim := h.Build(t, "test/e2e/testdata/victim.c")
	for cause, script := range map[string]string{
		"events were lost":       "OMPTEL_MAX_SIZE=100k $0 run $1 4 4000",
		"never ended":            "head -c16 /dev/zero > counts; $0 run sh -c \"$2 counts fault; true\"",
		"lacks 1 of its 2 ranks": "$0 run env PMI_RANK=0 PMI_SIZE=2 $1 4 2",
		"ended by signal 11":     "$0 run sh -c \"$1 4 2; kill -SEGV \\$\\$\"",
		"left no trace":          "$0 run true",
		"holds 2 runs":           "$0 run $1 4 2; $0 run $1 4 2",
	} {
		dir := t.TempDir()
		h.Run(t, dir, "sh", "-c", script, h.Omptel, heat, victim)
		for _, command := range [][]string{{"diff", base}, {"baseline"}} {
			r := h.Run(t, dir, slices.Concat([]string{h.Omptel}, command, []string{"omptel-traces"})...)
			h.Contains(t, r.Stderr, cause)
			if r.Status != 2 || r.Stdout != "" {
				t.Errorf("%s with %s: %+v", command[0], cause, r)
			}
		}
	}
}

func TestProcessesInAnyOrderAndRepetitions(t *testing.T) {
	t.Parallel()
	heat, tuned := h.Build(t, "examples/heat.c"), h.Build(t, "examples/heat_tuned.c")
	first, second := t.TempDir(), t.TempDir()
	h.Must(t, first, h.Omptel, "run", "sh", "-c", "$0 8 2; $0 16 4; $1 8 2", heat, tuned)
	h.Must(t, second, h.Omptel, "run", "--repeat", "4", "sh", "-c", "$1 8 2 & $0 16 4; $0 8 2; wait", heat, tuned)
	base := baselineOf(t, first)
	if h.Read(t, base) != h.Read(t, baselineOf(t, second)) {
		t.Error("the baselines differ")
	}
	if v, status := diff(t, second, base, "--timing"); status != 0 || !strings.Contains(strings.Join(v.Notes, ""), "0 and 4 samples") {
		t.Errorf("%+v", v)
	}
	timed := h.Decode[struct {
		Times []int `json:"times_ns"`
	}](t, h.Read(t, baselineOf(t, second, "--timings")))
	if len(timed.Times) != 4 {
		t.Errorf("times %v", timed.Times)
	}
}

func TestNamesStayTextInEveryVerdict(t *testing.T) {
	t.Parallel()
	const name = "a::c|<b>&@x%\n::error ::y.c"
	dir := checkout(t, name, h.Read(t, h.Path("examples/heat.c")), "-O2")
	h.Write(t, filepath.Join(dir, "empty.json"), `{"omptel_baseline": 1, "processes": 1, "sites": []}`)
	output := func(format string) string {
		return h.Run(t, dir, h.Omptel, "diff", "-f", format, "empty.json", "omptel-traces").Stdout
	}
	h.Contains(t, output("github"), "::error file=src/a%3A%3Ac|<b>&@x%25%0A%3A%3Aerror %3A%3Ay.c,line=10,")
	h.Contains(t, output("markdown"), `a::c\|&lt;b&gt;&amp;@&#8203;x%?::error`)
	var suite struct {
		Cases []struct {
			File string `xml:"file,attr"`
		} `xml:"testcase"`
	}
	if err := xml.Unmarshal([]byte(output("junit")), &suite); err != nil || suite.Cases[0].File != "src/"+name {
		t.Errorf("%v: %+v", err, suite)
	}
	if text := output("text"); strings.Contains(text, "\n::") {
		t.Error(text)
	}
}

func TestCTestRecipe(t *testing.T) {
	t.Parallel()
	dir, path := t.TempDir(), fmt.Sprintf("PATH=%s:%s", filepath.Dir(h.Omptel), os.Getenv("PATH"))
	h.Must(t, dir, path, "cmake", "-DCMAKE_C_COMPILER=clang-22", h.Path("examples/ci"))
	h.Must(t, dir, "cmake", "--build", ".")
	for range 2 {
		h.Contains(t, h.Must(t, dir, "ctest", "-j4", "--output-on-failure").Stdout, "0 tests failed out of 4")
	}
}
