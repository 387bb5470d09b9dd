package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	const root = "../../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		got, _ := os.ReadFile(filepath.Join(root, path))
		if difference := cmp.Diff(string(want), string(got)); difference != "" {
			t.Errorf("%s is out of date; run go generate ./internal/journal:\n%s", path, difference)
		}
	}
}
