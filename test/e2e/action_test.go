package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	h "omptel/test/harness"
)

// The program prints what looks like a workflow command, and reads a result that map(to:) did not bring back.
const staleProgram = `#include <stdio.h>
int main(void) {
  double a[100] = {0};
#pragma omp target map(to: a)
  for (int i = 0; i < 100; i++) a[i] += 2;
  printf("::error::from the program %g", a[7]);
}
`

var stoppedCommands = regexp.MustCompile(`(?s)::stop-commands::\d+\n.*?\n::\d+::\n`)

func TestActionScript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Write(t, filepath.Join(dir, "stale.c"), staleProgram)
	h.Must(t, dir, h.Path("scripts/offload-cc"), "-g", "-O1", "stale.c", "-o", "stale")
	h.Must(t, dir, "cp", h.Build(t, "examples/heat.c"), h.Build(t, "examples/heat_tuned.c"), ".")
	h.Must(t, dir, h.Omptel, "run", "-q", "--", "./heat", "8", "4")
	h.Must(t, dir, h.Omptel, "baseline", "omptel-traces", "-o", "my baseline.json")
	h.Write(t, filepath.Join(dir, "lax.yaml"), "tolerance: 100%\n")

	for name, c := range map[string]struct {
		inputs              []string
		status              int
		annotation, summary string
	}{
		"both pass":   {[]string{"COMMAND=./heat 8 4", "MISTAKES=./heat 8 2"}, 0, "", "found no mistake"},
		"more steps":  {[]string{"COMMAND=./heat 8 6"}, 1, "heat.c,line=10,", "omptel baseline omptel-traces"},
		"tolerated":   {[]string{"COMMAND=./heat 8 6", "CONFIG=lax.yaml"}, 0, "", "No regression"},
		"a mistake":   {[]string{"COMMAND=./heat 8 4", "MISTAKES=./stale"}, 1, "mapping mistake", "stale.c:6"},
		"ignored":     {[]string{"MISTAKES=./stale", "IGNORE=other.c\nstale.c:6\n"}, 0, "", "ignore"},
		"it fails":    {[]string{"MISTAKES=./heat 8 2 && false"}, 2, "", ""},
		"no offload":  {[]string{"COMMAND=true"}, 2, "", ""},
		"no baseline": {[]string{"COMMAND=./heat", "BASELINE=absent.json"}, 2, "", ""},
		"no input":    {nil, 2, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runner := t.TempDir()
			summary := filepath.Join(runner, "summary")
			h.Write(t, summary, "")
			words := []string{
				"PATH=" + filepath.Dir(h.Omptel) + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + runner,
				"GITHUB_STEP_SUMMARY=" + summary, "GITHUB_OUTPUT=" + runner + "/output", "INPUT_BASELINE=my baseline.json",
			}
			for _, input := range c.inputs {
				words = append(words, "INPUT_"+input)
			}
			r := h.Run(t, dir, append(words, h.Path("scripts/action"))...)
			commands := stoppedCommands.ReplaceAllString(r.Stdout, "")
			if r.Status != c.status || strings.Contains(commands, "from the program") || c.status == 0 && strings.Contains(commands, "::error") {
				t.Fatalf("status %d, want %d:\n%s%s", r.Status, c.status, r.Stdout, r.Stderr)
			}
			h.Contains(t, commands, c.annotation)
			h.Contains(t, h.Read(t, summary), c.summary)
		})
	}
}

func TestActionPassesEachInputToItsScript(t *testing.T) {
	passed, read := found(t, `(INPUT_[A-Z]+):`, h.Path("action.yml")), found(t, `\{(INPUT_[A-Z]+)`, h.Path("scripts/action"))
	if difference := cmp.Diff(passed, read); difference != "" {
		t.Error(difference)
	}
	declared := found(t, `(?m)^  ([a-z-]+):\n    description`, h.Path("action.yml"))
	for _, used := range found(t, `inputs\.([a-z-]+)`, h.Path("action.yml")) {
		if !slices.Contains(declared, used) {
			t.Errorf("the input %s is not declared", used)
		}
	}
}
