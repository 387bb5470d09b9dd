package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// hashesOf has a row for each line of a file that has any of the hashes that a baseline stores.
func hashesOf(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var rows strings.Builder
	for i, line := range strings.Split(string(text), "\n") {
		frame := Frame{File: path, Line: i + 1}
		site := &Site{Frame: frame, Lambda: &frame, Built: time.Now().Add(time.Hour).UnixNano()}
		if at := strings.Index(line, "/*@*/"); at >= 0 {
			site.LambdaColumn = at + len("/*@*/") + 1
		}
		placement, hasIf := PlacementText(site)
		hashes := []string{StatementText(site), KernelText(site), LambdaText(site), placement}
		if strings.Join(hashes, "") != "" {
			fmt.Fprintf(&rows, "%d statement=%s kernel=%s lambda=%s placement=%s if=%v\n",
				site.Line, hashes[0], hashes[1], hashes[2], hashes[3], hasIf)
		}
	}
	return rows.String()
}

// These hashes are in the baselines that users have committed, so they must never change: this test has
// no way to update them. A sample marks the start of a lambda with /*@*/.
func TestStoredHashesNeverChange(t *testing.T) {
	for _, name := range []string{"sample.c", "sample.cpp", "sample.F90", "sample.f"} {
		path := filepath.Join("testdata", "hashes", name)
		want, err := os.ReadFile(path + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), hashesOf(t, path)); diff != "" {
			t.Errorf("the hashes of %s have changed:\n%s", name, diff)
		}
	}
}
