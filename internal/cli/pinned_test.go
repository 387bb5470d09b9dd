package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// storedTraces has the traces of testdata, by their folder there.
var storedTraces = map[string][]string{
	"v1": {"heat.omptel", "detailed", "killed", "ranks", "device"},
	"v2": {"heat.omptel", "detailed", "killed", "suite", "summed"},
	"v3": {"ring.omptel"},
}

// A change that is not meant to show must leave these bytes as they are. To see
// what has changed, run the failing line's command with a build of each commit.
func TestOutputsOfStoredTracesArePinned(t *testing.T) {
	for version, traces := range storedTraces {
		t.Run(version, func(t *testing.T) {
			golden := inFixturesOf(t, version)
			var got strings.Builder
			for _, trace := range traces {
				for _, command := range []string{"report -f json", "export -f otlp-json", "baseline --allow-failed"} {
					stdout, _, status := run(command + " " + trace)
					sum := sha256.Sum256([]byte(withoutThisFolder(stdout)))
					fmt.Fprintf(&got, "%x status %d: omptel %s %s\n", sum[:8], status, command, trace)
				}
			}
			checkGolden(t, filepath.Join(golden, "pinned-"+version+".txt"), got.String())
		})
	}
}

// withoutThisFolder leaves out the spans whose hint names a journal by its absolute path. Their ids depend on that.
func withoutThisFolder(output string) string {
	const betweenSpans = `{"traceId"`
	folder, _ := os.Getwd()
	var kept strings.Builder
	for piece := range strings.SplitSeq(output, betweenSpans) {
		if !strings.Contains(piece, folder) {
			kept.WriteString(piece)
		}
	}
	return kept.String()
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		_ = os.WriteFile(path, []byte(got), 0o666)
	}
	want, _ := os.ReadFile(path)
	if difference := cmp.Diff(string(want), got); difference != "" {
		t.Errorf("%s:\n%s", filepath.Base(path), difference)
	}
}
