package source

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"omptel/internal/journal"
)

// File is the text of a source file. It never changes, and is safe for concurrent use.
type File struct {
	modified   int64
	text       []byte
	lineStarts []int // and the file's end

	split  sync.Once
	pieces []piece // is set by split
}

// files has the latest *File of each path, since one file may hold thousands of sites.
var files sync.Map

// anySize is for ReadFile's callers that have no limit of their own.
const anySize = 1<<63 - 1

// ReadFile returns nil for a file that cannot be read, has more than the most bytes, or was written after the
// program was built (see Site.Built). A relative path, as -fdebug-compilation-dir=. gives, is taken from the
// current folder. The result is the same pointer for as long as the file is unchanged.
func ReadFile(path string, built, mostBytes int64) *File {
	info, err := os.Stat(path)
	// The files of /proc claim to be empty, and some never end.
	if err != nil || info.ModTime().UnixNano() > built || info.Size() == 0 || info.Size() > mostBytes {
		return nil
	}
	file := &File{modified: info.ModTime().UnixNano(), lineStarts: []int{0}}
	if cached, ok := files.Load(path); ok {
		if known := cached.(*File); known.modified == file.modified && int64(len(known.text)) == info.Size() {
			return known
		}
	}
	if file.text, err = journal.ReadRegular(path); err != nil {
		return nil
	}
	end := 0
	for line := range bytes.Lines(file.text) {
		end += len(line)
		file.lineStarts = append(file.lineStarts, end)
	}
	files.Store(path, file)
	return file
}

// Text is the whole file as it was saved.
func (f *File) Text() string { return string(f.text) }

// Lines returns those of the lines first to last that a file has, by their numbers.
// The result is nil where that of ReadFile is.
func Lines(path string, built int64, first, last int) map[int]string {
	file := ReadFile(path, built, anySize)
	if file == nil {
		return nil
	}
	lines := map[int]string{}
	for n := max(first, 1); n <= last && n < len(file.lineStarts); n++ {
		line := string(file.text[file.lineStarts[n-1]:file.lineStarts[n]])
		lines[n] = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\r\n")
	}
	return lines
}

// IsFortran reports whether a file has the name of a Fortran source.
func IsFortran(file string) bool {
	return IsFixedForm(file) || hasExtension(file, ".f90", ".f95", ".f03", ".f08", ".f18")
}

// IsFixedForm reports whether a file has the name of a Fortran source in which columns have meanings.
func IsFixedForm(file string) bool { return hasExtension(file, ".f", ".for", ".ftn", ".fpp", ".f77") }

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}
