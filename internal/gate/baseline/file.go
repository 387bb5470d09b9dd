package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omptel/internal/source"

	"omptel/internal/text"
)

// Write gives the same bytes for the same baseline.
func (b *Baseline) Write(w io.Writer) error { return text.WriteJSON(w, b) }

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

// Load reads a baseline file.
func Load(path string) (*Baseline, error) {
	data, err := ReadEdited(path)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	var b Baseline
	err = json.Unmarshal(data, &b)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not a journal, nor a baseline's JSON: %w", path, lineAt(data, syntax.Offset), err)
	}
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case b.Schema > Schema:
		return nil, fmt.Errorf("%s: written by a newer omptel: its format is %d, and this one reads up to %d", path, b.Schema, Schema)
	case mistyped != nil && mistyped.Field != "":
		return nil, fmt.Errorf("%s:%d: %s cannot be a %s", path, lineAt(data, mistyped.Offset), mistyped.Field, mistyped.Value)
	case err != nil, b.Schema < 1, b.Sites == nil, slices.Contains(b.Sites, nil):
		return nil, fmt.Errorf("%s: not a baseline; omptel baseline writes one", path)
	}
	for _, site := range b.Sites {
		site.Function = source.Spell(site.File, site.Function) // the first release kept the compiler's spelling
	}
	slices.SortStableFunc(b.Sites, CompareSites)
	return &b, nil
}
