package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputMayHaveTheLongestName(t *testing.T) {
	const longest = 255
	folder := t.TempDir()
	path := filepath.Join(folder, strings.Repeat("n", longest))
	write := func(path, content string, failure error) error {
		return new(app).write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return errors.Join(err, failure)
		})
	}
	if err := write(path, "whole", nil); err != nil {
		t.Fatal(err)
	}
	if err := write(path, "half", io.ErrUnexpectedEOF); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a failure gave %v", err)
	}
	if err := write(path+"n", "whole", nil); err == nil || !strings.HasSuffix(err.Error(), "nn: file name too long") {
		t.Errorf("a longer name gave %v", err)
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(folder); string(content) != "whole" || len(files) != 1 {
		t.Errorf("the file has %q, and the folder %v", content, files)
	}
}
