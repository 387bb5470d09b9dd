package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"omptel/internal/source"
	"omptel/internal/text"
)

// Write gives the same bytes for the same baseline.
func (b *Baseline) Write(w io.Writer) error { return text.WriteJSON(w, b) }

// Load reads a baseline file.
func Load(path string) (*Baseline, error) {
	data, err := ReadEdited(path, "baseline", maxBaselineMiB)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fmt.Errorf("%s: the file is empty", path)
	}
	var b Baseline
	err = json.Unmarshal(data, &b)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if err := oddSpaceError(path, data, syntax.Offset); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s:%d: not a journal, nor a baseline's JSON: %w", path, lineAt(data, syntax.Offset), err)
	}
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case b.Schema > Schema:
		return nil, fmt.Errorf("%s: written by a newer omptel: its format is %d, and this one reads up to %d",
			path, b.Schema, Schema)
	case mistyped != nil && mistyped.Field != "":
		line := lineAt(data, mistyped.Offset)
		return nil, fmt.Errorf("%s:%d: %s cannot be a %s", path, line, mistyped.Field, mistyped.Value)
	case err != nil, b.Schema < 1, !b.isWhole():
		return nil, fmt.Errorf("%s: not a baseline; omptel baseline writes one", path)
	}
	b.normalize()
	return &b, nil
}

// normalize makes a file that is older, or was edited by hand, look as one that Build has just made.
func (b *Baseline) normalize() {
	if b.Schema == 1 {
		for _, site := range b.Sites {
			site.Function = source.Spell(site.File, site.Function) // it may have the compiler's spelling
		}
	}
	for _, part := range append(b.Tests, b) {
		slices.SortStableFunc(part.Sites, CompareSites)
		for _, site := range part.Sites {
			if site.Work == nil {
				site.Work = Counts{}
			}
		}
	}
}

func (b *Baseline) isWhole() bool {
	isBroken := func(test *Baseline) bool { return test == nil || test.Test == "" || !test.isWhole() }
	return b.Sites != nil && !slices.Contains(b.Sites, nil) && !slices.ContainsFunc(b.Tests, isBroken)
}
