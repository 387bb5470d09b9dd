package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// traceSource builds a text in a folder of its own, and runs it there with names.
func traceSource(t *testing.T, name, text string, arguments ...string) (dir string) {
	dir = t.TempDir()
	h.Write(t, filepath.Join(dir, ".git", "HEAD"), "")
	h.Write(t, filepath.Join(dir, name), text)
	compiler := []string{h.Path("scripts/offload-cc")}
	switch filepath.Ext(name) {
	case ".cpp":
		compiler = append(compiler, "--driver-mode=g++")
	case ".f90":
		compiler = h.Flang()
	}
	h.Must(t, dir, append(compiler, "-g", "-O2", name, "-o", "program")...)
	h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "./program"}, arguments...)...)
	return dir
}

type repeatedAlloc struct {
	Kind, Remedy string
	Minor        bool
	Loop         struct{ Line int }
}

func repeatedAllocs(t *testing.T, dir string) []repeatedAlloc {
	report := h.Must(t, dir, h.Omptel, "report", "--format", "json", "omptel-traces").Stdout
	return slices.DeleteFunc(h.Decode[struct{ Findings []repeatedAlloc }](t, report).Findings, func(f repeatedAlloc) bool {
		return f.Kind != "repeated_alloc" || f.Minor
	})
}

func TestArraysHaveTheNamesOfTheLoop(t *testing.T) {
	t.Parallel()
	for path, rows := range map[string]string{
		"examples/heat.c":                        "next tofrom, u tofrom",
		"test/e2e/testdata/remedies/callee.c":    "cond to, scratch alloc, temp tofrom",
		"test/e2e/testdata/remedies/nested.cpp":  "in to, out tofrom",
		"test/e2e/testdata/remedies/dummies.f90": "field tofrom, rate to, work alloc",
	} {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found := repeatedAllocs(t, traceSource(t, name, h.Read(t, h.Path(path)), "16", "10"))
			if len(found) != 1 {
				t.Fatalf("want one repeated_alloc, got %+v", found)
			}
			if got := rowsOf(found[0].Remedy); got != rows {
				t.Errorf("got %s, want %s, in:\n%s", got, rows, found[0].Remedy)
			}
			h.Contains(t, found[0].Remedy, "The loop at "+name, "`omptel fix --build make -- ./program`")
		})
	}
}

// rowsOf lists the name and the map type of each array in a remedy.
func rowsOf(remedy string) string {
	var rows []string
	for _, row := range regexp.MustCompile(`(?m)^- (.+): size .*; map (\w+)$`).FindAllStringSubmatch(remedy, -1) {
		rows = append(rows, row[1]+" "+row[2])
	}
	return strings.Join(rows, ", ")
}

func TestWithoutTheSourceTheMachineCodeShowsTheLoop(t *testing.T) {
	t.Parallel()
	text := h.Read(t, h.Path("test/e2e/testdata/remedies/callee.c"))
	text = strings.Replace(text, "static void", "__attribute__((noinline)) void", 1)
	text = strings.Replace(text, "t < 20", "t < 20 + getpid() % 2", 1) // so that it is not unrolled
	text = strings.Replace(text, "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>", 1)
	dir := traceSource(t, "callee.c", text)
	if err := os.Remove(filepath.Join(dir, "callee.c")); err != nil {
		t.Fatal(err)
	}
	found := repeatedAllocs(t, dir)
	if len(found) != 1 || found[0].Loop.Line != h.LineOf(t, text, "smooth(temp") {
		t.Fatalf("got %+v", found)
	}
	h.Contains(t, rowsOf(found[0].Remedy), "k in smooth to, tmp in smooth alloc, u in smooth tofrom")
}

// heat allocates two arrays in each of its steps, and only the first step needs to.
func TestAWrapperKeepsEveryRepeat(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "-q", h.Build(t, "examples/heat.c"), "64", "100")
	repeats := 0
	for _, f := range h.ReportOf(t, dir, "--wrapper", "step").Findings {
		if f.Kind == "repeated_alloc" {
			repeats += f.Count
		}
	}
	if repeats != 2*99 {
		t.Errorf("%d allocations are repeats", repeats)
	}
}
