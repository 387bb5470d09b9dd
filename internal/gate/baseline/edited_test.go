package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLoadNamesOddSpaces(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\u00a0\"sites\": []}":  "base.json:2: JSON does not allow a no-break space (U+00A0) here",
		"{\n\n\"sites\":\u200b[]}": "base.json:3: JSON does not allow a zero-width space (U+200B) here",
		"{\n\t\"file\": \"a\tb\"}": "base.json:2: JSON does not allow a tab here",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestLoadRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "core")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 3<<30); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "core: the file is too large: the limit is 512 MiB for a baseline") {
		t.Errorf("got %v", err)
	}
}
