// Package harness builds and runs real programs for the end-to-end tests. It imports nothing of the product, so
// that the tests see only what a user sees.
package harness

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Path is the absolute path of a file in the checkout.
func Path(name string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", name)
}

// The products under test.
var (
	Omptel  = Path("dist/bin/omptel")
	Library = Path("dist/lib/libomptel.so")
)

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 after a signal
}

// affectsTracing reports whether a variable could change what omptel, the runtime or the mock driver does.
func affectsTracing(variable string) bool {
	prefixes := []string{"OMP", "OTEL_", "TRACE", "GITHUB_", "GITLAB_", "CI_", "SLURM_", "PMI", "COLUMNS", "MOCK_", "HSA_"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// Command prepares a command that sees none of the caller's tracing variables.
// Leading words of the form NAME=VALUE set variables.
func Command(t testing.TB, dir string, words ...string) *exec.Cmd {
	env := slices.DeleteFunc(os.Environ(), affectsTracing)
	env = append(env, "OMP_TARGET_OFFLOAD=mandatory", "NO_PROXY=*")
	for strings.Contains(words[0], "=") {
		env = append(env, words[0])
		words = words[1:]
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a command to its end.
func Run(t testing.TB, dir string, words ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := Command(t, dir, words...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState == nil { // it did not start
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must is Run for a command that has to succeed.
func Must(t testing.TB, dir string, words ...string) Result {
	t.Helper()
	r := Run(t, dir, words...)
	if r.Status != 0 {
		t.Fatalf("%q ended with status %d:\n%s%s", words, r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// Traced puts the variable that loads the tool before a command's words.
func Traced(words ...string) []string {
	return append([]string{"OMP_TOOL_LIBRARIES=" + Library}, words...)
}

// Build compiles a source file of the checkout with offloading, and returns the program's path.
func Build(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return build(t, nil, source, flags)
}

// build takes the options of scripts/offload-cc apart from the compiler's flags.
func build(t testing.TB, options []string, source string, flags []string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(source), ".c"))
	usual := []string{"-g", "-O2", "-Wall", "-Wextra", "-Werror", source}
	command := slices.Concat([]string{Path("scripts/offload-cc")}, options, usual, flags)
	if filepath.IsAbs(source) { // a test's own file, which may change
		Must(t, Path("."), append(command, "-o", program)...)
		return program
	}
	// The test binary's name is in the key, since the tests of several packages may run at once.
	key := fmt.Sprint(filepath.Base(os.Args[0]), command)
	kept := Path(fmt.Sprintf("dist/test-programs/%x", sha256.Sum256([]byte(key))))
	once, _ := builds.LoadOrStore(kept, new(sync.Once))
	once.(*sync.Once).Do(func() {
		Must(t, "", "mkdir", "-p", filepath.Dir(kept))
		Must(t, Path("."), append(command, "-o", kept)...)
	})
	Must(t, "", "cp", kept, program) // a file that this process had open for writing could not be run
	return program
}

// builds lets the tests of one run share each build of a file of the checkout.
var builds sync.Map

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Write makes a file and its folders.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

// LineOf is the number of the first line of a text that holds part.
func LineOf(t testing.TB, text, part string) int {
	t.Helper()
	before, _, found := strings.Cut(text, part)
	if !found {
		t.Fatalf("%q is not in the text", part)
	}
	return strings.Count(before, "\n") + 1
}

// Contains fails the test unless text holds all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Decode parses JSON.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}

// Copies are those of one direction.
type Copies struct{ Count, Bytes int }

// Totals are a run's counts.
type Totals struct {
	Regions, Kernels, Allocs, Frees int
	H2D, D2H, D2D                   Copies
}

// Site is a row of a report, or a finding.
type Site struct {
	File, Function, Kind, Variable, Remedy string
	Line, Count, Bytes                     int
	Imbalance                              struct {
		Rank int `json:"slowest_rank"`
	}
}

// Report is the JSON report, declared apart from the product so that a renamed field shows.
type Report struct {
	Processes []struct {
		Rank     int
		Complete bool
		Lost     int    `json:"lost_events"`
		InFlight []Site `json:"in_flight"`
	}
	Totals          Totals
	Sites, Findings []Site
	Warnings        []string
}

// ReportOf runs omptel report on the default folder.
func ReportOf(t testing.TB, dir string, flags ...string) Report {
	t.Helper()
	command := append([]string{Omptel, "report", "--format", "json", "omptel-traces"}, flags...)
	return Decode[Report](t, Must(t, dir, command...).Stdout)
}

// HeatTotals is what examples/heat.c implies: at each step it maps two arrays of doubles tofrom.
func HeatTotals(side, steps int) Totals {
	copies := Copies{2 * steps, 2 * steps * side * side * 8}
	return Totals{Regions: steps, Kernels: steps, Allocs: 2 * steps, Frees: 2 * steps, H2D: copies, D2H: copies}
}

// BuildRanks compiles test/e2e/testdata/ranks.c with MPICH.
func BuildRanks(t testing.TB) string {
	t.Helper()
	return Build(t, "test/e2e/testdata/ranks.c", MPIFlags(t)...)
}

// MPIFlags are the compiler's flags for MPICH.
func MPIFlags(t testing.TB) []string {
	t.Helper()
	return slices.DeleteFunc(strings.Fields(Must(t, "", "mpicc.mpich", "-show").Stdout), func(flag string) bool {
		return !strings.HasPrefix(flag, "-I") && !strings.HasPrefix(flag, "-l")
	})
}

// MPIRun is the words that start ranks on this machine, over shared memory and loopback.
func MPIRun(ranks string, words ...string) []string {
	launcher := []string{"env", "UCX_TLS=self,sm", "mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1"}
	return slices.Concat(launcher, []string{"-n", ranks}, words)
}
