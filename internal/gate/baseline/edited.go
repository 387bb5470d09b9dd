package baseline

import (
	"bytes"
	"fmt"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}|={7}\r?$)`)

// ReadEdited reads a file as editors and Git leave it: with any byte-order
// mark, and perhaps with a merge conflict, which is an error.
func ReadEdited(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, err
	}
	if at := conflictMarker.FindIndex(data); at != nil {
		return nil, fmt.Errorf("%s:%d: the file has merge-conflict markers; resolve the conflict, or write the file anew", path, lineAt(data, int64(at[0])))
	}
	return data, nil
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}
