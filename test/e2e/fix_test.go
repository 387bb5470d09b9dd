package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omptel/internal/text"
	h "omptel/test/harness"
)

// buildCommand compiles one file into app.
func buildCommand(name string, flags ...string) string {
	words := []string{h.Path("scripts/offload-cc")}
	switch filepath.Ext(name) {
	case ".cpp":
		words = append(words, "--driver-mode=g++")
	case ".f90", ".f":
		words = h.Flang()
	}
	words = slices.Concat(words, []string{"-g", "-O2", name, "-o", "app"}, flags)
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// repositoryOf makes a folder with one source. git apply works from there, since it is a repository.
func repositoryOf(t *testing.T, name, source string) string {
	dir := t.TempDir()
	h.Write(t, filepath.Join(dir, name), source)
	h.Must(t, dir, "git", "init", "-q")
	return dir
}

func runFix(t *testing.T, dir, build string, command ...string) h.Result {
	return h.Run(t, dir, append([]string{h.Omptel, "fix", "--build", build, "--"}, command...)...)
}

// outputsOf builds a folder, with a patch if there is one, and runs some commands there.
func outputsOf(t *testing.T, dir, build, patch string, commands ...[]string) (outputs []string) {
	if patch != "" {
		h.Write(t, filepath.Join(dir, "offload.patch"), patch)
		h.Must(t, dir, "git", "apply", "offload.patch")
	}
	h.Must(t, dir, "sh", "-c", build)
	for _, command := range commands {
		outputs = append(outputs, h.Must(t, dir, command...).Stdout)
	}
	return outputs
}

var expectation = regexp.MustCompile(`(?m)^(?://|!) (ADDS|REMOVES|SAYS) (.*)`)

// Each program takes N STEPS MODE. Its head has lines that the patch ADDS and REMOVES, and what omptel SAYS.
func TestFixKeepsResultsOnOtherPaths(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(h.Path("test/e2e/testdata/fix/*"))
	commands := [][]string{{"./app", "200", "6", "0"}, {"./app", "131", "7", "1"}, {"./app", "97", "0", "0"}, {"./app", "317", "1", "0"}}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == "halo.c" }) {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, build := h.Read(t, path), buildCommand(name)
			dir := repositoryOf(t, name, source)
			fixed := runFix(t, dir, build, commands[0]...)
			if fixed.Status != 0 || fixed.Stdout == "" {
				t.Fatalf("status %d:\n%s", fixed.Status, fixed.Stderr)
			}
			said := strings.Join(strings.Fields(fixed.Stderr), " ")
			for _, e := range expectation.FindAllStringSubmatch(source, -1) {
				sign := map[string]string{"ADDS": `\+`, "REMOVES": "-"}[e[1]]
				isInPatch := regexp.MustCompile(`(?m)^` + sign + ` *` + regexp.QuoteMeta(e[2]) + `$`).MatchString(fixed.Stdout)
				if e[1] == "SAYS" && !strings.Contains(said, e[2]) || e[1] != "SAYS" && !isInPatch {
					t.Errorf("it lacks: %s", e[0])
				}
			}
			want := outputsOf(t, dir, build, "", commands...)
			if got := outputsOf(t, dir, build, fixed.Stdout, commands...); !slices.Equal(got, want) {
				t.Errorf("the patched program prints\n%q, and the original\n%q", got, want)
			}
			if t.Failed() {
				t.Log(fixed.Stdout, fixed.Stderr)
			}
		})
	}
}

func TestFixGivesHeatTheBytesOfItsTunedVersion(t *testing.T) {
	t.Parallel()
	// The file is as another system has saved it, in a folder that has a space and a program that is out of date.
	source := strings.ReplaceAll(strings.ReplaceAll(h.Read(t, h.Path("examples/heat.c")), "\n", "\r\n"), "  ", "\t")
	source = strings.TrimSuffix("\ufeff// caf\xe9\r\n"+source, "\r\n")
	dir := repositoryOf(t, "my src/heat.c", source)
	h.Write(t, filepath.Join(dir, "Makefile"), "app: my\\ src/heat.c\n\t"+buildCommand("my src/heat.c")+"\n")
	h.Must(t, dir, "make")
	before := filesIn(t, dir)
	fixed := h.Must(t, dir, h.Omptel, "fix", "--build", "make", "--", "./app", "32", "10")
	if !maps.Equal(filesIn(t, dir), before) {
		t.Error("the folder has changed")
	}
	h.Contains(t, fixed.Stdout, "\n+#pragma omp target data map(tofrom: u[0:side*side]) map(to: next[0:side*side])\r\n")
	h.Contains(t, strings.Join(strings.Fields(fixed.Stderr), " "), "u 8.0 KiB 160 KiB 16 KiB", "moves 24 KiB in place of 320 KiB")
	if added, removed := strings.Count(fixed.Stdout, "\n+"), strings.Count(fixed.Stdout, "\n-"); added != 2 || removed != 0 {
		t.Errorf("the patch has more than one line:\n%s", fixed.Stdout)
	}
	if builds := strings.Count(fixed.Stderr, "omptel: building") + strings.Count(fixed.Stderr, "omptel: checking"); builds != 3 {
		t.Errorf("%d builds:\n%s", builds, fixed.Stderr)
	}
	outputsOf(t, dir, "make", fixed.Stdout)
	again := h.Must(t, dir, h.Omptel, "fix", "--build", "make", "--", "./app", "32", "10")
	if again.Stdout != "" || !strings.Contains(again.Stderr, "nothing to gain") {
		t.Errorf("the patched program gets:\n%s%s", again.Stdout, again.Stderr)
	}
}

func TestFixWaitsForMessages(t *testing.T) {
	t.Parallel()
	dir := repositoryOf(t, "halo.c", h.Read(t, h.Path("test/e2e/testdata/fix/halo.c")))
	build, command := buildCommand("halo.c", h.MPIFlags(t)...), h.MPIRun("2", "./app")
	fixed := runFix(t, dir, build, append([]string{"env"}, command...)...)
	h.Contains(t, fixed.Stdout+fixed.Stderr, "MPI_STATUS_IGNORE);\n+#pragma omp target update to(in)\n")
	want := outputsOf(t, dir, build, "", command)
	if got := outputsOf(t, dir, build, fixed.Stdout, command); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFixAddsTheCopiesThatStaleReadsLack(t *testing.T) {
	t.Parallel()
	dir := repositoryOf(t, "stale.c", `#include <stdio.h>
int main(void) {
  int a[100] = {0}, b[100] = {0}, sum = 0;
#pragma omp target map(to: a)
  for (int i = 0; i < 100; i++) a[i] += 2;
#pragma omp target data map(to: b)
  {
    b[1] = 3;
#pragma omp target map(tofrom: sum)
    sum = b[1]++;
    printf("%d %d %d\n", a[7], sum, b[1]);
  }
}
`)
	fixed := runFix(t, dir, buildCommand("stale.c"), "./app")
	h.Contains(t, fixed.Stderr, "output will change", "stale_host_data at main stale.c:11", "stale_device_data at main stale.c:10")
	if got := outputsOf(t, dir, buildCommand("stale.c"), fixed.Stdout, []string{"./app"}); got[0] != "2 3 4\n" {
		t.Errorf("it prints %q, with:\n%s", got[0], fixed.Stdout)
	}
}

func TestFixSaysWhyItCannotWork(t *testing.T) {
	t.Parallel()
	const program = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  long *a = calloc(100, sizeof *a), seed = argc > 1 && *argv[1] == 'p' ? getpid() : 1;
  int mapped = argc > 1 && *argv[1] == 's' ? 99 : 100;
  for (int t = 0; t < 4; t++) {
#pragma omp target map(tofrom: a[0:mapped])
    for (int i = 0; i < 100; i++) a[i] += seed;
  }
  printf("%ld\n", a[0]);
  return argc > 1 && *argv[1] == 'f' ? (fputs("no such input\n", stderr), 3) : 0;
}
`
	build := buildCommand("p.c")
	elsewhere := repositoryOf(t, "p.c", program)
	for name, c := range map[string]struct {
		build, argument string
		status          int
		says            []string
	}{
		"build fails":   {build + " -Dprintf=@", "", 2, []string{"the build failed", "p.c:11"}},
		"run fails":     {build, "fail", 2, []string{"the run failed: exit status 3", "no such input"}},
		"no -g":         {build + " -g0", "", 2, []string{"build it with -g"}},
		"other sources": {buildCommand(filepath.Join(elsewhere, "p.c")), "", 2, []string{"not built from the copy's sources", elsewhere}},
		"no seed":       {build, "pid", 2, []string{"other values in each run", "p.c:11"}},
		"mistake":       {build, "short", 1, []string{"cannot mend", "out_of_section at main p.c:9"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fixed := runFix(t, repositoryOf(t, "p.c", program), c.build, "./app", c.argument)
			if fixed.Status != c.status || fixed.Stdout != "" {
				t.Errorf("status %d, want %d, and on stdout %q", fixed.Status, c.status, fixed.Stdout)
			}
			h.Contains(t, strings.Join(strings.Fields(fixed.Stderr), " "), c.says...)
		})
	}
}

func TestFixCleansUpAfterAnInterrupt(t *testing.T) {
	t.Parallel()
	temporary, began := t.TempDir(), filepath.Join(t.TempDir(), "pid")
	build := "sleep 600 & echo $! > " + text.ShellWord(began) + "; wait"
	cmd := h.Command(t, repositoryOf(t, "p.c", ""), "TMPDIR="+temporary, h.Omptel, "fix", "--build", build, "--", "./app")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	h.Eventually(t, "the build begins", func() bool {
		pid, _ := os.ReadFile(began)
		return len(pid) > 0
	})
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGINT {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("it has left %v", left)
	}
	h.Eventually(t, "the build's child ends", func() bool {
		state, err := os.ReadFile("/proc/" + strings.TrimSpace(h.Read(t, began)) + "/stat")
		return err != nil || strings.Contains(string(state), ") Z ")
	})
}

// The first kernel's writes may be scratch work, so omptel must not bring them to the second unasked.
func TestFixPassesOverAJudgedMistake(t *testing.T) {
	t.Parallel()
	dir := repositoryOf(t, "p.c", `#include <stdio.h>
int main(void) {
  int weights[100] = {1}, sums[100] = {0};
  for (int t = 0; t < 4; t++) {
#pragma omp target map(to: weights) map(tofrom: sums)
    for (int i = 0; i < 100; i++) sums[i] += weights[i] *= 2;
#pragma omp target map(to: weights) map(tofrom: sums)
    for (int i = 0; i < 100; i++) sums[i] += weights[i];
  }
  printf("%d\n", sums[0]);
}
`)
	build := buildCommand("p.c")
	if refused := runFix(t, dir, build, "./app"); refused.Status != 1 || !strings.Contains(refused.Stderr, "p.c:8, of weights") {
		t.Errorf("status %d:\n%s", refused.Status, refused.Stderr)
	}
	fixed := h.Must(t, dir, h.Omptel, "fix", "--ignore", "p.c:8", "--build", build, "--", "./app")
	h.Contains(t, fixed.Stdout, "+#pragma omp target data map(tofrom: sums)\n")
	if got := outputsOf(t, dir, build, fixed.Stdout, []string{"./app"}); got[0] != "12\n" {
		t.Errorf("it prints %q", got[0])
	}
}
