package source

import (
	"os"
	"reflect"
	"strings"
	"sync"

	"omptel/internal/journal"
	"omptel/internal/source/syntax"
)

// File is the text of a source file. It never changes, and is safe for concurrent use.
type File struct {
	modified   int64
	text       string
	lineStarts []int // and the file's end

	mu     sync.Mutex
	parsed map[reflect.Type]any // see Parsed
}

// Parsed returns what parse makes of a file's text. The file keeps one result of each type,
// so parse runs only the first time.
func Parsed[T any](f *File, parse func(text string) T) T {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := reflect.TypeFor[T]()
	result, known := f.parsed[key].(T)
	if !known {
		result = parse(f.text)
		f.parsed[key] = result
	}
	return result
}

// textFrom returns the rest of the file from a line and a column, both from 1, or "" if it has no such place.
func (f *File) textFrom(line, column int) string {
	if line >= len(f.lineStarts) || column > f.lineStarts[line]-f.lineStarts[line-1] {
		return ""
	}
	return f.text[f.lineStarts[line-1]+column-1:]
}

// Files keeps the source files that have been read, since one may hold thousands of sites.
// The zero value is ready, and safe for concurrent use.
type Files struct {
	mu     sync.Mutex
	byPath map[string]*File
}

// Equal is always true, since all caches give the same answers. It lets go-cmp compare values that hold sites.
func (*Files) Equal(*Files) bool { return true }

// anySize is the limit for those who read a file of any size.
const anySize = 1<<63 - 1

// read returns nil for a file that cannot be read, has more than the most bytes, or was written after the program
// was built. A relative path, as -fdebug-compilation-dir=. gives, is taken from the current folder.
func (c *Files) read(path string, built, mostBytes int64) *File {
	const mostFiles = 1024 // that are kept, since a trace may name any number
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	modified := info.ModTime().UnixNano()
	// The files of /proc claim to be empty, and some never end.
	if modified > built || info.Size() == 0 || info.Size() > mostBytes {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.byPath[path]
	if known != nil && known.modified == modified && int64(len(known.text)) == info.Size() {
		return known
	}
	text, err := journal.ReadRegular(path)
	if err != nil {
		return nil
	}
	if c.byPath == nil || len(c.byPath) >= mostFiles {
		c.byPath = map[string]*File{}
	}
	c.byPath[path] = newFile(string(text), modified)
	return c.byPath[path]
}

func newFile(text string, modified int64) *File {
	f := &File{modified: modified, text: text, lineStarts: []int{0}, parsed: map[reflect.Type]any{}}
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		f.lineStarts = append(f.lineStarts, end)
	}
	return f
}

// Lines returns those of the lines first to last that a file has, by their numbers. The result
// is nil if the file cannot be read, or was written after the program was built (see Site.Built).
func (c *Files) Lines(path string, built int64, first, last int) map[int]string {
	file := c.read(path, built, anySize)
	if file == nil {
		return nil
	}
	lines := map[int]string{}
	for n := max(first, 1); n <= last && n < len(file.lineStarts); n++ {
		line := file.text[file.lineStarts[n-1]:file.lineStarts[n]]
		lines[n] = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\r\n")
	}
	return lines
}

// ReadFile returns one of the source files of the site's module. It returns nil for a file
// that cannot be read, has more than the most bytes, or was written after the module was built.
func (s *Site) ReadFile(path string, mostBytes int64) *File {
	files := s.Files
	if files == nil {
		files = new(Files)
	}
	return files.read(path, s.Built, mostBytes)
}

// IsFortran reports whether a file has the name of a Fortran source.
func IsFortran(file string) bool { return syntax.LanguageOf(file).IsFortran() }
