//go:build runtimes

// Package runtimes runs one set of programs on each runtime of scripts/runtime.
package runtimes

import (
	"debug/elf"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	h "omptel/test/harness"
)

// runtime is a compiler, its OpenMP runtime and a device.
type runtime struct {
	name     string
	fortran  bool
	noMemset bool // it has no omp_target_memset, or does not report it
	needsO2  bool // its linker crashes at -O0
}

var runtimes = []runtime{
	{name: "llvm-22", fortran: true},
	{name: "llvm-21"},
	{name: "llvm-20"},
	{name: "llvm-19"},
	{name: "llvm-18"},
	{name: "llvm-17", noMemset: true},
	{name: "arm64-22", fortran: true},
	{name: "amd-22"},
	{name: "amd-19", needsO2: true},
	{name: "intel-2025", fortran: true, noMemset: true},
}

var only = flag.String("only", "", "run only these runtimes, separated by commas")

// scratch holds the builds and traces that the tests share.
var scratch = h.Path("dist/runtimes")

func TestMain(m *testing.M) {
	flag.Parse()
	if *only != "" {
		runtimes = slices.DeleteFunc(runtimes, func(r runtime) bool { return !slices.Contains(strings.Split(*only, ","), r.name) })
	}
	if err := os.RemoveAll(scratch); err != nil {
		panic(err)
	}
	m.Run()
}

func (r runtime) command(words ...string) []string {
	return append([]string{h.Path("scripts/runtime"), r.name}, words...)
}

func sourceOf(t *testing.T, program string) string {
	return h.Read(t, h.Path("test/runtimes/testdata/"+program))
}

var traces sync.Map

// trace builds a program of testdata and runs it, once for all tests, and returns the folder of its trace.
func (r runtime) trace(t *testing.T, program, flags string) string {
	t.Helper()
	dir := filepath.Join(scratch, r.name, program+strings.ReplaceAll(flags, " ", ""))
	once, _ := traces.LoadOrStore(dir, new(sync.Once))
	once.(*sync.Once).Do(func() {
		h.Write(t, filepath.Join(dir, program), sourceOf(t, program))
		compile := map[string][]string{".c": {"cc"}, ".cpp": {"cc", "-lstdc++"}, ".f90": {"fc"}}[filepath.Ext(program)]
		h.Must(t, dir, r.command(slices.Concat(compile, strings.Fields(flags), []string{program, "-o", "program"})...)...)
		ran := h.Must(t, dir, r.command("run", "omptel", "run", "-q", "./program")...)
		if program == "constructs.c" {
			h.Contains(t, ran.Stdout, "./program ended")
		}
	})
	return filepath.Join(dir, "omptel-traces")
}

func forEach(t *testing.T, test func(*testing.T, runtime)) {
	t.Parallel()
	for _, r := range runtimes {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

func reportOf(t *testing.T, trace string) string {
	t.Helper()
	return h.Must(t, "", h.Omptel, "report", "--format", "json", trace).Stdout
}

func TestSitesAreThoseOfTheSource(t *testing.T) {
	forEach(t, func(t *testing.T, r runtime) {
		for program, applies := range map[string]bool{
			"constructs.c": true, "deferred.c": true, "nested.c": true, "untied.c": true, "names.cpp": true,
			"memset.c": !r.noMemset, "procedures.f90": r.fortran,
		} {
			if !applies {
				continue
			}
			for _, flags := range []string{"-g -O2", "-g -O0"} {
				if r.needsO2 && flags == "-g -O0" {
					continue
				}
				t.Run(program+flags, func(t *testing.T) {
					h.CheckSites(t, sourceOf(t, program), reportOf(t, r.trace(t, program, flags)))
				})
			}
		}
		t.Run("without -g", func(t *testing.T) {
			h.CheckKernels(t, sourceOf(t, "constructs.c"), reportOf(t, r.trace(t, "constructs.c", "-O2")))
		})
	})
}

// The traced process resolves its sites and stores them. Without that file, this machine's omptel reads the program.
func TestAnyMachineResolvesTheSites(t *testing.T) {
	forEach(t, func(t *testing.T, r runtime) {
		journals, _ := filepath.Glob(r.trace(t, "constructs.c", "-g -O2") + "/*.omptel")
		bare := filepath.Join(t.TempDir(), "bare.omptel")
		h.Write(t, bare, h.Read(t, journals[0]))
		h.CheckSites(t, sourceOf(t, "constructs.c"), reportOf(t, bare))
	})
}

func TestArraysHaveTheirNames(t *testing.T) {
	forEach(t, func(t *testing.T, r runtime) {
		var names []string
		for _, array := range h.Decode[struct{ Arrays []struct{ Names []string } }](t, reportOf(t, r.trace(t, "constructs.c", "-g -O2"))).Arrays {
			names = append(names, array.Names...)
		}
		for _, want := range []string{"u", "v", "w", "gain", "own"} {
			if !slices.Contains(names, want) {
				t.Errorf("%s is not among %q", want, names)
			}
		}
	})
}

// gate runs a command of the gate where the trace's source is named as in every other build.
func gate(t *testing.T, trace string, words ...string) h.Result {
	t.Helper()
	dir := filepath.Dir(trace)
	return h.Run(t, dir, slices.Concat([]string{h.Omptel}, words, []string{trace, "--root", dir})...)
}

func TestBaselinePassesOnEveryRuntime(t *testing.T) {
	forEach(t, func(t *testing.T, r runtime) {
		for _, flags := range []string{"-g -O2", "-O2"} {
			baseline := filepath.Join(t.TempDir(), "baseline.json")
			if made := gate(t, r.trace(t, "constructs.c", flags), "baseline", "-o", baseline); made.Status != 0 {
				t.Fatal(made.Stderr)
			}
			for _, other := range runtimes {
				verdict := gate(t, other.trace(t, "constructs.c", flags), "diff", baseline)
				if verdict.Status != 0 || strings.Contains(strings.ToLower(verdict.Stdout), "improvement") {
					t.Errorf("%s on %s: status %d:\n%s%s", flags, other.name, verdict.Status, verdict.Stdout, verdict.Stderr)
				}
			}
		}
	})
}

func TestKernelOnTheHostFailsTheGate(t *testing.T) {
	forEach(t, func(t *testing.T, r runtime) {
		line := h.LineOf(t, sourceOf(t, "constructs.c"), "map(tofrom : u) CLAUSE")
		for flags, place := range map[string]string{"-g -O2": "constructs.c:", "-O2": "line "} {
			for _, base := range []runtime{r, runtimes[0]} {
				baseline := filepath.Join(t.TempDir(), "baseline.json")
				gate(t, base.trace(t, "constructs.c", flags), "baseline", "-o", baseline)
				verdict := gate(t, r.trace(t, "constructs.c", flags+" -DFALLBACK"), "diff", baseline)
				if verdict.Status != 1 {
					t.Errorf("%s against %s: status %d", flags, base.name, verdict.Status)
				}
				h.Contains(t, verdict.Stdout+verdict.Stderr, fmt.Sprint("repeated ", place, line), "no longer runs on a device")
			}
		}
	})
}

// The programs are relabelled as POWER's after their runs, so that omptel cannot read their code.
func TestGateRefusesWhatItCannotTellApart(t *testing.T) {
	t.Parallel()
	const machineInHeader = 18
	unreadable := func(flags string) string {
		trace := runtime{name: "llvm-22"}.trace(t, "constructs.c", "-g -O2 -DRELABELLED "+flags)
		program := filepath.Join(filepath.Dir(trace), "program")
		bytes := []byte(h.Read(t, program))
		binary.LittleEndian.PutUint16(bytes[machineInHeader:], uint16(elf.EM_PPC64))
		h.Write(t, program, string(bytes))
		h.Must(t, trace, "sh", "-c", "rm *.sites")
		return trace
	}
	same, fallback := unreadable(""), unreadable("-DFALLBACK")
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	gate(t, same, "baseline", "-o", baseline)
	if verdict := gate(t, same, "diff", baseline); verdict.Status != 0 {
		t.Errorf("an unchanged program has status %d:\n%s%s", verdict.Status, verdict.Stdout, verdict.Stderr)
	}
	for trace, reason := range map[string]string{
		fallback: "cannot tell one that was removed from one that now runs on the host",
		runtime{name: "llvm-22"}.trace(t, "constructs.c", "-g -O2"): "only one of the two runs has the lines of its kernels",
	} {
		verdict := gate(t, trace, "diff", baseline)
		if verdict.Status != 2 || !strings.Contains(verdict.Stderr, reason) {
			t.Errorf("status %d, and not 2 with %q:\n%s%s", verdict.Status, reason, verdict.Stdout, verdict.Stderr)
		}
	}
}
