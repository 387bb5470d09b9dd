package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"omptel/internal/journal"
)

// maxBaselineMiB leaves room for 100,000 sites in each of a dozen tests.
const maxBaselineMiB = 512

// ReadEdited reads a file as editors and Git leave it: with any byte-order
// mark, and perhaps with a merge conflict, which is an error. kind is what
// the file should be, such as "baseline".
func ReadEdited(path, kind string, limitMiB int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := journal.ReadAtMost(file, limitMiB)
	if errors.Is(err, journal.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w for a %s; is this the right file?", path, err, kind)
	}
	if err == nil {
		data, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, err
	}
	return data, checkForLeftovers(path, data)
}

// checkForLeftovers names the first line that a merge or a paste has left, which no parser would explain.
func checkForLeftovers(path string, data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		switch {
		case isConflictMarker(line):
			return fmt.Errorf("%s:%d: the file has merge-conflict markers; "+
				"resolve the conflict, or write the file anew", path, number)
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Errorf("%s:%d: the file has a Markdown code fence; "+
				"remove the lines that begin with ```", path, number)
		}
	}
	return nil
}

func isConflictMarker(line []byte) bool {
	return bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) ||
		bytes.HasPrefix(line, []byte("=======")) && len(bytes.TrimSpace(line)) == 7
}

func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}

// OddSpace names a character that looks like a space, or like nothing, and is
// neither. For any other character it returns "".
func OddSpace(r rune) string {
	var name string
	switch {
	case r == ' ' || r == '\n' || r == '\r':
		return ""
	case r == '\t':
		return "a tab"
	case r == '\u00a0' || r == '\u2007' || r == '\u202f':
		name = "a no-break space"
	case r == '\u200b' || r == '\u2060' || r == '\ufeff':
		name = "a zero-width space"
	case unicode.Is(unicode.Cf, r):
		name = "an invisible character"
	case unicode.Is(unicode.Zs, r):
		name = "a typographic space"
	case unicode.IsSpace(r):
		name = "an unusual line break"
	default:
		return ""
	}
	return fmt.Sprintf("%s (%U)", name, r)
}

// oddSpaceError names the odd space at which a JSON parser stopped, after
// offset bytes. It is nil if the parser stopped at something else.
func oddSpaceError(path string, data []byte, offset int64) error {
	r, _ := utf8.DecodeRune(data[min(max(offset-1, 0), int64(len(data))):])
	if OddSpace(r) == "" {
		return nil
	}
	return fmt.Errorf("%s:%d: JSON does not allow %s here; remove it, or write the file anew with omptel baseline",
		path, lineAt(data, offset), OddSpace(r))
}
