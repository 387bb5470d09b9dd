package e2e

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"omptel/test/generated"
	h "omptel/test/harness"
	"omptel/test/wasteful"
)

var (
	fixSeeds     = flag.Int("fix-seeds", 2, "programs of each language in TestFixGeneratedPrograms")
	fixFirstSeed = flag.Int("fix-first-seed", 3, "the seed of the first program in TestFixGeneratedPrograms")
)

// wastefulCommand runs a generated program.
func wastefulCommand(n, steps, mode int) []string {
	return []string{"./app", fmt.Sprint(n), fmt.Sprint(steps), fmt.Sprint(mode)}
}

// wastefulCommands are the run that omptel fix observes, and then some that it does not.
func wastefulCommands() [][]string {
	commands := [][]string{wastefulCommand(200, 6, 0)}
	for _, steps := range []int{0, 1, 7} {
		commands = append(commands, wastefulCommand(131, steps, 0), wastefulCommand(317, steps, wasteful.AllModes))
	}
	// Each bit also comes alone, as one path's update can hide that another lacks one.
	for bit := 1; bit < wasteful.AllModes; bit <<= 1 {
		commands = append(commands, wastefulCommand(200, 7, bit))
	}
	return commands
}

// go run ./test/wasteful/dump writes a seed's program into a folder.
func TestFixGeneratedPrograms(t *testing.T) {
	t.Parallel()
	for _, language := range wasteful.Languages {
		for seed := *fixFirstSeed; seed < *fixFirstSeed+*fixSeeds; seed++ {
			t.Run(fmt.Sprint(language, "/seed", seed), func(t *testing.T) {
				t.Parallel()
				program := wasteful.Generate(language, uint64(seed))
				var fix h.Result
				t.Cleanup(func() {
					if t.Failed() {
						t.Logf("%s, seed %d, built by %s\n%s\nThe patch:\n%s\nThe stderr of omptel fix:\n%s",
							language, seed, program.Build, listSources(program), fix.Stdout, fix.Stderr)
					}
				})
				original := writeWasteful(t, program)
				h.Must(t, original, "sh", "-c", program.Build)
				want := runCorrectProgram(t, original)

				dir, observed := writeWasteful(t, program), wastefulCommands()[0]
				fix = h.Run(t, dir, append([]string{h.Omptel, "fix", "--build", program.Build, "--"}, observed...)...)
				if fix.Status != 0 || fix.Stdout == "" {
					t.Fatalf("omptel fix ended with status %d, and a patch of %d bytes", fix.Status, len(fix.Stdout))
				}
				if files := filesIn(t, dir); !maps.Equal(files, program.Files) {
					t.Fatalf("omptel fix changed the folder, which now holds %v", slices.Sorted(maps.Keys(files)))
				}

				h.Write(t, filepath.Join(dir, "offload.patch"), fix.Stdout)
				h.Must(t, dir, "git", "init", "-q") // inside another repository, git apply would skip the files
				h.Must(t, dir, "git", "apply", "offload.patch")
				h.Must(t, dir, "sh", "-c", program.Build)
				for i, command := range wastefulCommands() {
					if got := h.Run(t, dir, command...); got.Stdout != want[i].Stdout || got.Status != want[i].Status {
						t.Errorf("%v gives %+v when patched, and gave %+v", command, got, want[i])
					}
				}
				before, after := bytesMovedBy(t, original, observed), bytesMovedBy(t, dir, observed)
				if after >= before {
					t.Errorf("the patched program moves %d bytes, and the original %d", after, before)
				}
			})
		}
	}
}

func writeWasteful(t *testing.T, program wasteful.Program) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := program.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// runCorrectProgram returns the results of wastefulCommands. It stops the test if the generator is at fault.
func runCorrectProgram(t *testing.T, dir string) (results []h.Result) {
	t.Helper()
	for _, command := range wastefulCommands() {
		offloaded := h.Run(t, dir, command...)
		onHost := h.Run(t, dir, append([]string{"OMP_TARGET_OFFLOAD=disabled"}, command...)...)
		if offloaded != onHost || offloaded.Status < 0 || offloaded.Stderr != "" {
			t.Fatalf("the generated program is wrong: %v gives %+v, and %+v without offloading",
				command, offloaded, onHost)
		}
		results = append(results, offloaded)
	}
	observe := []string{h.Omptel, "run", "-q", "--accesses", "-o", "observed", "--"}
	h.Must(t, dir, append(observe, wastefulCommands()[0]...)...)
	report := h.Decode[accessReport](t, h.Must(t, dir, h.Omptel, "report", "observed", "--format", "json").Stdout)
	for _, finding := range report.Findings {
		if slices.Contains(generated.Kinds, finding.Kind) {
			t.Fatalf("the generated program has a mistake: %+v", finding)
		}
	}
	return results
}

func bytesMovedBy(t *testing.T, dir string, command []string) int {
	t.Helper()
	h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "-o", "omptel-traces", "--"}, command...)...)
	totals := h.ReportOf(t, dir).Totals
	return totals.H2D.Bytes + totals.D2H.Bytes
}

// filesIn returns the texts in a folder by their names. A subfolder has an empty text.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = ""
		if !entry.IsDir() {
			files[entry.Name()] = h.Read(t, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func listSources(program wasteful.Program) string {
	var listing strings.Builder
	for _, name := range slices.Sorted(maps.Keys(program.Files)) {
		text := program.Files[name]
		whole := generated.Place{First: 1, Last: strings.Count(text, "\n")}
		fmt.Fprintf(&listing, "\n%s:\n%s", name, numberedLines(text, whole))
	}
	return listing.String()
}
