package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// The shape that docs/findings.md gives a remedy with lines to paste.
var pasteable = regexp.MustCompile("Before (\\S+):(\\d+) put `(.+?)`(?:, and after line (\\d+) put `(.+?)`)?\\.")

// traceSource builds a text in a folder of its own, and runs it there with names.
func traceSource(t *testing.T, name, text string, arguments ...string) (dir, printed string) {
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
	return dir, h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "--names", "./program"}, arguments...)...).Stdout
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

// follow makes the edit that a remedy describes.
func follow(t *testing.T, name, text, remedy string) string {
	edit := pasteable.FindStringSubmatch(remedy)
	if edit == nil || edit[1] != name {
		t.Fatalf("no edit of %s in: %s", name, remedy)
	}
	lines := strings.Split(text, "\n")
	if after, err := strconv.Atoi(edit[4]); err == nil {
		lines = slices.Insert(lines, after, edit[5])
	}
	before, _ := strconv.Atoi(edit[2])
	return strings.Join(slices.Insert(lines, before-1, strings.Split(edit[3], "` `")...), "\n")
}

func TestRemediesWorkWhenFollowed(t *testing.T) {
	t.Parallel()
	for path, clauses := range map[string]string{
		"examples/heat.c":                        "map(tofrom: u[0:side*side], next[0:side*side])",
		"test/e2e/testdata/remedies/callee.c":    "map(tofrom: temp[0:cells]) map(to: cond[0:cells]) map(alloc: scratch[0:cells])",
		"test/e2e/testdata/remedies/nested.cpp":  "map(to: in[0:size]) map(tofrom: out[0:size])",
		"test/e2e/testdata/remedies/dummies.f90": "map(tofrom: field) map(to: rate) map(alloc: work)",
	} {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := h.Read(t, h.Path(path))
			original, want := traceSource(t, name, text, "16", "10")
			found := repeatedAllocs(t, original)
			if len(found) != 1 {
				t.Fatalf("want one repeated_alloc, got %+v", found)
			}
			h.Contains(t, found[0].Remedy, clauses)
			edited, got := traceSource(t, name, follow(t, name, text, found[0].Remedy), "16", "10")
			if got != want || want == "" {
				t.Errorf("it printed %q, and now prints %q", want, got)
			}
			if left := repeatedAllocs(t, edited); len(left) > 0 {
				t.Errorf("the finding stays: %+v", left)
			}
			h.Must(t, edited, h.Omptel, "diff", filepath.Join(original, "omptel-traces"), "omptel-traces")
		})
	}
}

func TestNoClauseThatCouldChangeTheResult(t *testing.T) {
	t.Parallel()
	text := strings.Replace(h.Read(t, h.Path("test/e2e/testdata/remedies/callee.c")), "// the host's turn", "temp[1] += temp[0];", 1)
	text = strings.Replace(text, "static void", "__attribute__((noinline)) void", 1)
	text = strings.Replace(text, "t < 20", "t < 20 + getpid() % 2", 1) // so that it is not unrolled
	text = strings.Replace(text, "#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>", 1)
	dir, _ := traceSource(t, "callee.c", text)
	check := func(reason string) {
		found := repeatedAllocs(t, dir)
		if len(found) != 1 || strings.Contains(found[0].Remedy, "map(") || found[0].Loop.Line != h.LineOf(t, text, "smooth(temp") {
			t.Fatalf("got %+v", found)
		}
		h.Contains(t, found[0].Remedy, reason, "k[0:n] as to", "tmp[0:n] as alloc")
	}
	check("the host uses temp inside the loop, at callee.c:" + strconv.Itoa(h.LineOf(t, text, "temp[1] +=")))

	// Without the source, the machine code still shows the loop.
	if err := os.Remove(filepath.Join(dir, "callee.c")); err != nil {
		t.Fatal(err)
	}
	check("the source is missing")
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
