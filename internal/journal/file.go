package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// Why a file cannot be read at all.
var (
	ErrEmpty   = errors.New("the file is empty")
	ErrForeign = errors.New("not an omptel journal")
	ErrTooNew  = errors.New("written by a newer omptel")
	ErrCut     = errors.New("the journal is cut off inside its header")
)

var le = binary.LittleEndian

// File is an open journal.
type File struct {
	Path  string
	Facts Facts

	data         io.ReaderAt
	size         func() int64
	close        func() error
	firstBlock   int64
	factsDamaged bool
}

// Open reads a journal's header. An error names the file.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	f, err := newFile(path, file, func() int64 {
		info, err := file.Stat()
		if err != nil {
			return 0
		}
		return info.Size()
	})
	if err != nil {
		_ = file.Close()
		return nil, pathError(path, err)
	}
	f.close = file.Close
	return f, nil
}

func pathError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func newFile(path string, data io.ReaderAt, size func() int64) (*File, error) {
	var header [fileHeaderSize]byte
	n, err := data.ReadAt(header[:], 0)
	switch version := le.Uint32(header[8:]); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case n == 0:
		return nil, ErrEmpty
	case !strings.HasPrefix(fileMagic, string(header[:min(n, len(fileMagic))])):
		return nil, ErrForeign
	case n < fileHeaderSize:
		return nil, ErrCut
	case version == 0:
		return nil, ErrForeign
	case version > Version:
		return nil, fmt.Errorf("%w: its format is %d, and this one reads up to %d; upgrade omptel", ErrTooNew, version, Version)
	}

	f := &File{Path: path, data: data, size: size, firstBlock: fileHeaderSize}
	facts := f.read(fileHeaderSize, min(int(le.Uint32(header[12:])), maxFacts), nil)
	if checksum(sumSeed, facts) == le.Uint32(header[16:]) {
		f.Facts = strings.Split(strings.TrimSuffix(string(facts), "\x00"), "\x00")
		f.firstBlock = align(fileHeaderSize + int64(len(facts)))
	} else {
		f.factsDamaged = true
	}
	return f, nil
}

// Close releases the file. Path and Facts stay valid.
func (f *File) Close() error { return f.close() }

// read returns what there is of n bytes at an offset. What cannot be read is,
// to every caller, the same as missing.
func (f *File) read(offset int64, n int, buffer []byte) []byte {
	if cap(buffer) < n {
		buffer = make([]byte, n)
	}
	got, _ := f.data.ReadAt(buffer[:n], offset)
	return buffer[:got]
}

func align(n int64) int64 { return (n + 7) &^ 7 }

// Status is the part of the header that changes while the process runs.
type Status struct {
	Lost        uint64 // events that came after recording had stopped
	Late        uint64 // events that came while the process was exiting
	Unmapped    bool   // slots reach the file only when flushed
	ExportTried bool   // live export ran to the exit, and has told the user of any failure

	end     int64
	damaged bool
}

// Status reads the header's counters as they are now.
func (f *File) Status() Status {
	var s Status
	// A second reading tells a word torn by the writer from a damaged one.
	for range 3 {
		s = Status{}
		header := f.read(0, fileHeaderSize, nil)
		word := func(offset int) uint64 {
			if len(header) < fileHeaderSize || le.Uint64(header[offset:])%wordUnit != 0 {
				s.damaged = true
				return 0
			}
			return le.Uint64(header[offset:]) / wordUnit
		}
		s.end, s.Lost, s.Late = int64(word(24)), word(32), word(40)
		flags := word(48)
		s.Unmapped, s.ExportTried = flags&flagUnmapped != 0, flags&flagExportTried != 0
		if s.end < f.firstBlock {
			s.damaged, s.end = true, f.size()
		}
		if !s.damaged {
			break
		}
	}
	return s
}

// Facts are the key=value strings that describe the traced process.
type Facts []string

// All returns every value of a key, in order.
func (f Facts) All(key string) []string {
	var values []string
	for _, fact := range f {
		if k, value, _ := strings.Cut(fact, "="); k == key {
			values = append(values, value)
		}
	}
	return values
}

// Text returns the value of the first of the keys that has one, or "".
func (f Facts) Text(keys ...string) string {
	for _, key := range keys {
		if values := f.All(key); len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// Number is Text for an integer.
func (f Facts) Number(keys ...string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(f.Text(keys...)), 10, 64)
	return n, err == nil
}
